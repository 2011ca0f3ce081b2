#pragma once

#include <algorithm>
#include <cmath>

#include "meshsmith/convert.hpp"

/// The one formula for land impact. web/src/rules/cost.ts repeats it only so that the page can plot other sizes.
namespace meshsmith {

/// What each prim adds to its linkset's server weight.
inline constexpr double server_weight_of_a_prim = 0.5;

/// One of the three weights.
using LandImpactWeight = double LandImpact::*;

/// The weight that sets the total. Of equal ones it is the first of streaming, physics and server.
[[nodiscard]] inline LandImpactWeight heaviest_weight(const LandImpact& impact) {
    return std::ranges::max({&LandImpact::streaming, &LandImpact::physics, &LandImpact::server}, {},
                            [&](LandImpactWeight weight) { return impact.*weight; });
}

/// `streaming` and `physics` are summed over the linkset's `prims`.
[[nodiscard]] inline LandImpact land_impact_of(double streaming, double physics, std::size_t prims) {
    LandImpact impact{
        .streaming = streaming, .physics = physics, .server = server_weight_of_a_prim * static_cast<double>(prims)};
    constexpr double most_that_rounds = 1e9;
    impact.total = static_cast<int>(std::lround(std::clamp(impact.*heaviest_weight(impact), 1.0, most_that_rounds)));
    return impact;
}

}  // namespace meshsmith
