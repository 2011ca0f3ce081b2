// The cheapest triangulation, by dynamic programming over the loop's chords. Triangles that all face
// forwards cannot overlap or leave the loop, so a high price on the others stands in for visibility tests.

#include "mesh/prim/profile.hpp"

namespace meshsmith::prim {

std::vector<Triangle> triangulate(std::span<const DVec2> loop) {
    struct Chord {
        double cost = 0;
        Index apex = no_index;
    };
    const auto count = static_cast<Index>(loop.size());
    if (count < 3) return {};
    std::vector<Chord> chords(std::size_t{count} * count);
    const auto chord = [&](Index from, Index to) -> Chord& { return chords[from * count + to]; };
    for (Index span = 2; span < count; ++span) {
        for (Index from = 0, to = span; to < count; ++from, ++to) {
            Chord& best = chord(from, to);
            for (Index apex = from + 1; apex < to; ++apex) {
                const double area = signed_area(loop[from], loop[apex], loop[to]);
                const double cost =
                    chord(from, apex).cost + chord(apex, to).cost + (area > 1e-13 ? 0 : 1e3 - 1e9 * area);
                if (best.apex == no_index || cost < best.cost) best = {.cost = cost, .apex = apex};
            }
            best.cost += glm::distance(loop[from], loop[to]);
        }
    }

    std::vector<Triangle> triangles;
    for (std::vector<std::pair<Index, Index>> pending{{0, count - 1}}; !pending.empty();) {
        const auto [from, to] = pending.back();
        pending.pop_back();
        const Index apex = chord(from, to).apex;
        if (apex == no_index) continue;
        triangles.push_back({from, apex, to});
        pending.emplace_back(from, apex);
        pending.emplace_back(apex, to);
    }
    return triangles;
}

}  // namespace meshsmith::prim
