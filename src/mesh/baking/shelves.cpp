#include "mesh/baking/shelves.hpp"

#include <numeric>

namespace meshsmith::baking {

Shelves shelved(std::span<const glm::uvec2> sizes, std::uint32_t width) {
    std::vector<Index> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](Index index) { return sizes[index].y; });

    // Rectangles are stacked in columns within each row, which fills the space over the lower ones.
    Shelves shelves{.places = std::vector<glm::uvec2>(sizes.size())};
    std::uint32_t row_top = 0;
    std::uint32_t row_end = 0;
    glm::uvec2 next(0);
    for (const Index index : order) {
        const glm::uvec2 size = sizes[index];
        if (next.y + size.y > shelves.size.y || next.x + size.x > width) next = {row_end, row_top};
        if (next.x > 0 && next.x + size.x > width) {
            row_top = shelves.size.y;
            row_end = 0;
            next = {0, row_top};
        }
        shelves.places[index] = next;
        shelves.size = glm::max(shelves.size, next + size);
        row_end = std::max(row_end, next.x + size.x);
        next.y += size.y;
    }
    return shelves;
}

}  // namespace meshsmith::baking
