#include <algorithm>

#include "collision/coarsen.hpp"
#include "collision/convex_hull.hpp"
#include "collision/solid_hull.hpp"
#include "collision/stages.hpp"
#include "collision/tune.hpp"
#include "core/parallel.hpp"

namespace meshsmith::collision {
namespace {

struct Version {
    Polytope hull;
    float harm = 0;
};

/// Ever coarser hulls of a piece, down to a box's eight vertices.
std::vector<Version> versions_of(const Piece& piece, const Clearance& clearance, const Frame& frame,
                                 const Budget& budget) {
    constexpr std::size_t most_worth_weighing = 128;
    const Polytope close = convex_hull(piece.mesh.positions, {.tolerance = tolerance_in(clearance) * TUNE("FINAL", 1)});
    std::optional<Polytope> hull = with_at_most(thickened(without_flat_corners(close), frame), frame.bounds,
                                                std::min(budget.hull_vertices, most_worth_weighing));
    std::vector<Version> versions;
    while (hull) {
        const float harm = harm_of(*hull, clearance).total() + TUNE("TSWELL", 0.02) * volume_of(*hull);
        versions.push_back({.hull = std::move(*hull), .harm = harm});
        const Polytope& last = versions.back().hull;
        hull = coarser(last, frame.bounds, box_vertices);
        if (!hull && last.vertices.size() > box_vertices) hull = convex_hull(corners_of(bounds_of(last.vertices)));
    }
    return versions;
}

const Polytope& best_at(const std::vector<Version>& versions, float vertex_price) {
    return std::ranges::min_element(versions, {},
                                    [&](const Version& version) {
                                        return version.harm +
                                               vertex_price * static_cast<float>(version.hull.vertices.size());
                                    })
        ->hull;
}

}  // namespace

std::vector<Polytope> trimmed_hulls(const std::vector<Piece>& pieces, const Clearance& clearance, const Frame& frame,
                                    const Budget& budget) {
    std::vector<std::vector<Version>> versions(pieces.size());
    parallel_for(pieces.size(), [&](std::size_t i) { versions[i] = versions_of(pieces[i], clearance, frame, budget); });

    const auto weight_at = [&](float price) {
        std::size_t weight = versions.size();
        for (const std::vector<Version>& of_one : versions) weight += best_at(of_one, price).vertices.size();
        return weight;
    };
    const auto usual_most =
        static_cast<std::size_t>(TUNE("PERHULL", 18)) * std::max({pieces.size(), budget.hulls, default_hull_budget});
    float price = clearance.vertex_price;
    while (weight_at(price) > std::min(budget.hulls_and_vertices, usual_most) && price < 1e9F) price *= 1.1F;

    std::vector<Polytope> hulls;
    hulls.reserve(versions.size());
    for (const std::vector<Version>& of_one : versions) hulls.push_back(best_at(of_one, price));
    return hulls;
}

}  // namespace meshsmith::collision
