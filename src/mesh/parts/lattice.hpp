#pragma once

#include "mesh/model/geometry.hpp"

namespace meshsmith::parts {

/// A mesh stores a position as one of this many steps across its box.
inline constexpr double steps_across = 65535;

/// Points that neighbouring prims can all store exactly. A vertex that two of them share is put on one, so that it is
/// at the same place in both, and no crack can show.
struct Lattice {
    DVec3 origin{0};
    DVec3 step{1};

    [[nodiscard]] DVec3 nearest(const DVec3& point) const {
        return origin + glm::round((point - origin) / step) * step;
    }

    /// The least box round `bounds` whose own steps include every point of the lattice.
    [[nodiscard]] DBox box_round(const DBox& bounds, double shortest_side) const {
        constexpr double rounding = 0.01;
        const DVec3 first = glm::floor((bounds.low - origin) / step + rounding);
        const DVec3 used = glm::max(glm::ceil((bounds.high - origin) / step - rounding) - first, 1.0);
        const DVec3 needed = glm::max(used, shortest_side / step);
        const DVec3 steps = steps_across / glm::max(glm::floor(steps_across / needed + 1e-9), 1.0);
        const DVec3 low = origin + (first - glm::floor(glm::max(steps - used, 0.0) / 2.0)) * step;
        return {.low = low, .high = low + steps * step};
    }
};

}  // namespace meshsmith::parts
