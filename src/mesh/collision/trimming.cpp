#include <algorithm>

#include "base/parallel.hpp"
#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/convex_hull.hpp"
#include "mesh/collision/solid_hull.hpp"
#include "mesh/collision/stages.hpp"
#include "mesh/collision/upright_box.hpp"
#include "mesh/collision/weight.hpp"

namespace meshsmith::collision {
namespace {

struct HullCandidate {
    Polytope hull;
    float penalty = 0;
};

/// Ever coarser hulls, down to a box's eight vertices.
std::vector<HullCandidate> candidates_of(const Polytope& close, const Clearance& clearance, const Frame& frame,
                                         const Budget& budget) {
    constexpr std::size_t most_worth_weighing = 128;
    constexpr float vertices_that_a_box_is_worth = 3;
    std::optional<Polytope> hull = with_at_most(thickened(without_flat_corners(close), frame), frame.bounds,
                                                std::min(budget.hull_vertices, most_worth_weighing));
    std::vector<HullCandidate> candidates;
    const float already_shut = penalty_of(*hull, clearance).shut;
    const auto offer = [&](const Polytope& shape, float bonus) {
        const Penalty taken = penalty_of(shape, clearance);
        // Where hulls may be spent on openings, none is closed to save a few vertices.
        if (budget.hulls_for_openings > budget.hulls && taken.shut > already_shut) return;
        candidates.push_back({.hull = shape, .penalty = taken.total() + penalty_per_volume * volume_of(shape) - bonus});
    };
    if (const auto box = budget.is_rough ? upright_box(*hull, frame) : std::nullopt)
        offer(*box, vertices_that_a_box_is_worth * clearance.vertex_price);
    while (hull) {
        const Polytope last = std::move(*hull);
        offer(last, 0);
        hull = coarser(last, frame.bounds, box_vertices);
        if (!hull && last.vertices.size() > box_vertices) hull = convex_hull(corners_of(bounds_of(last.vertices)));
    }
    return candidates;
}

const Polytope& best_at(const std::vector<HullCandidate>& candidates, float vertex_price) {
    return std::ranges::min_element(candidates, {},
                                    [&](const HullCandidate& candidate) {
                                        return candidate.penalty +
                                               vertex_price * static_cast<float>(candidate.hull.vertices.size());
                                    })
        ->hull;
}

}  // namespace

std::vector<Polytope> trimmed_hulls(const std::vector<MergedHull>& close_hulls, const Clearance& clearance,
                                    const Frame& frame, const Budget& budget) {
    std::vector<std::vector<HullCandidate>> candidates(close_hulls.size());
    parallel_for(close_hulls.size(),
                 [&](std::size_t i) { candidates[i] = candidates_of(close_hulls[i].hull, clearance, frame, budget); });

    const auto weight_at = [&](float price) {
        std::size_t weight = candidates.size();
        for (const std::vector<HullCandidate>& of_one : candidates) weight += best_at(of_one, price).vertices.size();
        return weight;
    };
    constexpr std::size_t usual_most_a_hull = 16;
    const std::size_t usual_most =
        usual_most_a_hull * std::max({close_hulls.size(), budget.hulls, default_hull_budget});
    // A lone hull can stand for the bounding hull too, and then never raises land impact.
    const std::size_t most = std::min(budget.hulls_and_vertices.value_or(usual_most),
                                      close_hulls.size() == 1 ? max_bounding_hull_vertices + 1 : usual_most);
    float price = clearance.vertex_price;
    while (weight_at(price) > most && price < 1e9F) price *= 1.1F;

    std::vector<Polytope> hulls;
    hulls.reserve(candidates.size());
    for (const std::vector<HullCandidate>& of_one : candidates) hulls.push_back(best_at(of_one, price));
    return hulls;
}

}  // namespace meshsmith::collision
