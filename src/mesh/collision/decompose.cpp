#include "mesh/collision/decompose.hpp"

#include <algorithm>

#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/stages.hpp"

namespace meshsmith::collision {

std::vector<Polytope> decompose(TriangleMesh mesh, const Frame& frame, const Access& access, Budget budget,
                                WorkLimit& work) {
    const std::size_t typical_weight_of_a_hull = budget.is_rough ? box_vertices + 1 : 11;
    if (budget.hulls_and_vertices)
        budget.hulls = std::clamp<std::size_t>(*budget.hulls_and_vertices / typical_weight_of_a_hull, 1, budget.hulls);

    work.count_pass(mesh.triangles.size());
    const Clearance clearance = clearance_of(mesh, frame, access, budget.price_factor);
    std::vector<Fragment> fragments = first_fragments(std::move(mesh), clearance, budget);
    cut_fragments(fragments, clearance, budget, work);
    if (work.passed()) return {};
    std::vector<MergedHull> merged = merged_hulls(fragments, clearance, budget, work);
    if (work.passed()) return {};
    if (budget.is_rough) merged = without_trim(merged, fragments, frame.metre);
    return trimmed_hulls(merged, clearance, frame, budget);
}

std::uint64_t bytes_to_decompose(std::uint64_t triangles) {
    constexpr std::uint64_t for_the_grids = 96 << 20;
    constexpr std::uint64_t for_a_triangle = 160;
    return for_the_grids + for_a_triangle * triangles;
}

}  // namespace meshsmith::collision
