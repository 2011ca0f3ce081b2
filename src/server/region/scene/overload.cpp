#include "server/region/scene/overload.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace meshsmith::scene {

std::vector<std::size_t> costliest(std::span<const Load> loads) {
    constexpr double cell_side = 8;
    const auto cell_of = [](const Load& load) {
        const glm::ivec3 cell(glm::floor(load.position / cell_side));
        return std::array{cell.x, cell.y, cell.z};
    };
    std::map<std::array<int, 3>, std::size_t> hulls_in;
    for (const Load& load : loads) hulls_in[cell_of(load)] += load.hulls;
    std::vector<std::size_t> pairs;
    for (const Load& load : loads) pairs.push_back(load.hulls * hulls_in[cell_of(load)]);

    std::vector<std::size_t> order(loads.size());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return pairs[index]; });
    // As few as account for half of all the pairs.
    const std::size_t total = std::reduce(pairs.begin(), pairs.end());
    std::size_t count = 0;
    for (std::size_t shed = 0; 2 * shed < total; ++count) shed += pairs[order[count]];
    order.resize(count);
    return order;
}

}  // namespace meshsmith::scene
