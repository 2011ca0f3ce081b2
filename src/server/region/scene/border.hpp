#pragma once

#include <compare>
#include <set>

#include "mesh/model/geometry.hpp"
#include "meshsmith/physics.hpp"

/// Where a region ends.
namespace meshsmith::scene {

inline constexpr double region_side = 256;
inline constexpr DVec3 region_low{0, 0, -256};
inline constexpr DVec3 region_high{region_side, region_side, 4096};

/// Which way a neighbour lies: from -1 to 1, east and north.
struct Side {
    int x = 0;
    int y = 0;

    auto operator<=>(const Side&) const = default;
};

/// How far a body is outside the region on each axis, with sign. Both its position and its centre of mass, which is
/// in its own frame, must be: otherwise one that spins on the border would cross at every turn.
[[nodiscard]] DVec3 overshoot_of(const physics::BodyState& state, const DVec3& center_of_mass);

[[nodiscard]] Side side_of(const DVec3& overshoot);

/// The axes of an overshoot that lead to no open side. At a corner, a body may still leave by one of the two.
[[nodiscard]] DVec3 barred_part(const DVec3& overshoot, const std::set<Side>& open);

/// The state of a body that is put back on the border, and no longer moves outwards.
[[nodiscard]] physics::BodyState fenced(physics::BodyState state, const DVec3& overshoot);

/// The same place in the coordinates of the neighbour on that side.
[[nodiscard]] DVec3 seen_from(Side side, const DVec3& position);

}  // namespace meshsmith::scene
