#pragma once

#include <cstddef>
#include <limits>

#include "meshsmith/options.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith {

/// What a kind of world allows of a linkset. Lengths are in metres.
struct WorldLimits {
    double longest_side = 0;
    double spread = 0;  ///< The centres of a linkset's prims must fit in a sphere this far across.
    std::size_t prims = 0;
    bool charges_land_impact = false;  ///< Otherwise its parcels count prims.
};

[[nodiscard]] constexpr WorldLimits limits_of(Target target) {
    if (target == Target::second_life)
        return {.longest_side = max_prim_scale, .spread = 64, .prims = 256, .charges_land_impact = true};
    return {.longest_side = 256,
            .spread = std::numeric_limits<double>::infinity(),
            .prims = std::numeric_limits<std::size_t>::max()};
}

}  // namespace meshsmith
