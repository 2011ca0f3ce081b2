#include <algorithm>
#include <ranges>

#include "mesh/prim/collision.hpp"
#include "mesh/prim/profile.hpp"

namespace meshsmith::prim {
namespace {

/// The empty area that a convex cell between two spokes would cover, and a little for length, which evens cells out.
double cost_of_cell(const std::vector<Spoke>& spokes, Index from, Index to) {
    const Spoke& first = spokes[from];
    const Spoke& last = spokes[to];
    double covered = std::max(0.0, -signed_area(DVec2(0), first.outer, last.outer));
    for (Index i = from + 1; i < to; ++i) covered += signed_area(first.inner, spokes[i].inner, spokes[i + 1].inner);
    return covered + 1e-6 * (last.t - first.t) * (last.t - first.t);
}

}  // namespace

std::vector<Spoke> spokes_of(const Profile& profile) {
    std::vector<double> places;
    for (const auto* strips : {&profile.outer, &profile.inner})
        for (const ProfilePoint& point : *strips | std::views::join) places.push_back(point.t);
    // With a spoke halfway round, two cells are enough for any solid profile.
    if (const auto [first, last] = std::ranges::minmax(places); first < 0.5 && last > 0.5) places.push_back(0.5);
    std::ranges::sort(places);
    std::vector<Spoke> spokes;
    for (const double t : places)
        if (spokes.empty() || t - spokes.back().t > 1e-6)
            spokes.push_back({.t = t, .outer = profile.outline.at(t), .inner = profile.hole.at(t)});
    return spokes;
}

std::vector<Index> cell_bounds(const std::vector<Spoke>& spokes, std::size_t count) {
    struct Division {
        double cost = std::numeric_limits<double>::infinity();
        Index last_cell_begins = 0;
    };
    // By the number of cells, then by the spoke that they reach.
    std::vector best(count + 1, std::vector<Division>(spokes.size()));
    best[0][0].cost = 0;
    for (Index to = 1; to < spokes.size(); ++to) {
        for (Index from = 0; from < to; ++from) {
            const double cell = cost_of_cell(spokes, from, to);
            for (std::size_t cells = 1; cells <= count; ++cells)
                if (const double cost = best[cells - 1][from].cost + cell; cost < best[cells][to].cost)
                    best[cells][to] = {.cost = cost, .last_cell_begins = from};
        }
    }
    std::vector<Index> bounds(count + 1, static_cast<Index>(spokes.size() - 1));
    for (std::size_t cells = count; cells > 0; --cells) bounds[cells - 1] = best[cells][bounds[cells]].last_cell_begins;
    return bounds;
}

}  // namespace meshsmith::prim
