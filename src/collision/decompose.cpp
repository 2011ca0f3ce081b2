#include "collision/decompose.hpp"

#include <algorithm>
#include <cstdio>

#include "collision/coarsen.hpp"
#include "collision/convex_hull.hpp"
#include "collision/solid_hull.hpp"
#include "collision/stages.hpp"
#include "collision/triangles.hpp"
#include "collision/tune.hpp"

namespace meshsmith::collision {

std::optional<Decomposition> decompose(const TriangleMesh& mesh, const Frame& frame, const Budget& asked,
                                       const Deadline& deadline) {
    constexpr std::size_t typical_weight_of_a_hull = 11;
    Budget budget = asked;
    budget.hulls = std::clamp<std::size_t>(budget.hulls_and_vertices / typical_weight_of_a_hull, 1, budget.hulls);
    budget.hulls_for_openings = std::min(budget.hulls_for_openings, budget.hulls_and_vertices / (box_vertices + 1));

    auto t0 = std::chrono::steady_clock::now();
    auto lap = [&](const char* what, std::size_t n) {
        auto t = std::chrono::steady_clock::now();
        if (TUNE("LOG", 0) > 0)
            std::fprintf(stderr, "%s %zu %.0fms; ", what, n, std::chrono::duration<double, std::milli>(t - t0).count());
        t0 = t;
    };
    TriangleMesh placed = welded(mesh);
    placed.positions = frame.from_unit_box(placed.positions);
    const Clearance clearance = clearance_of(placed, convex_hull(placed.positions, {.least_gain = 0.001F}), frame);
    lap("clear", clearance.openings.size());
    std::vector<Piece> pieces = first_pieces(std::exchange(placed, {}), clearance, budget);
    lap("first", pieces.size());
    cut_pieces(pieces, clearance, budget, deadline);
    lap("cut", pieces.size());
    merge_pieces(pieces, clearance, budget, deadline);
    lap("merge", pieces.size());
    if (deadline.passed()) return std::nullopt;
    const std::vector<Polytope> hulls = trimmed_hulls(pieces, clearance, frame, budget);
    lap("trim", pieces.size());

    Decomposition result;
    for (const Polytope& hull : hulls) result.hulls.push_back(in_unit_box(hull, frame));
    for (const Vec3& opening : closed_openings(hulls, clearance))
        result.closed_openings.push_back(frame.to_unit_box(opening));
    lap("closed", result.closed_openings.size());
    return result;
}

std::uint64_t bytes_to_decompose(std::uint64_t triangles) {
    constexpr std::uint64_t for_the_grids = 48 << 20;
    constexpr std::uint64_t for_a_triangle = 200;
    return for_the_grids + for_a_triangle * triangles;
}

}  // namespace meshsmith::collision
