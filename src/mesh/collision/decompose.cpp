#include "mesh/collision/decompose.hpp"

#include <algorithm>

#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/convex_hull.hpp"
#include "mesh/collision/solid_hull.hpp"
#include "mesh/collision/stages.hpp"
#include "mesh/collision/triangles.hpp"

namespace meshsmith::collision {

std::optional<Decomposition> decompose(TriangleMesh mesh, const Frame& frame, Budget budget, const Deadline& deadline) {
    constexpr std::size_t typical_weight_of_a_hull = 11;
    budget.hulls = std::clamp<std::size_t>(budget.hulls_and_vertices / typical_weight_of_a_hull, 1, budget.hulls);
    budget.hulls_for_openings = std::min(budget.hulls_for_openings, budget.hulls_and_vertices / (box_vertices + 1));

    TriangleMesh placed = welded(std::exchange(mesh, {}));
    placed.positions = frame.from_unit_box(placed.positions);
    const Clearance clearance =
        clearance_of(placed, convex_hull(placed.positions, {.least_gain = 0.001F}), frame, budget.price_factor);
    std::vector<Fragment> fragments = first_fragments(std::move(placed), clearance, budget);
    cut_fragments(fragments, clearance, budget, deadline);
    const std::vector<Polytope> merged = merged_hulls(fragments, clearance, budget, deadline);
    if (deadline.passed()) return std::nullopt;
    const std::vector<Polytope> hulls = trimmed_hulls(merged, clearance, frame, budget);

    Decomposition result;
    for (const Polytope& hull : hulls) result.hulls.push_back(in_unit_box(hull, frame));
    for (const Vec3& opening : closed_openings(hulls, clearance))
        result.closed_openings.push_back(frame.to_unit_box(opening));
    return result;
}

std::uint64_t bytes_to_decompose(std::uint64_t triangles) {
    constexpr std::uint64_t for_the_grids = 96 << 20;
    constexpr std::uint64_t for_a_triangle = 160;
    return for_the_grids + for_a_triangle * triangles;
}

}  // namespace meshsmith::collision
