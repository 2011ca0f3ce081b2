#pragma once

#include "mesh/prim/profile.hpp"

/// The profile in wedges, from which convex cells are made.
namespace meshsmith::prim {

/// A line across the profile's wall, or from its centre if it is solid.
struct Spoke {
    double t = 0;
    DVec2 outer{0};
    DVec2 inner{0};
};

/// A spoke through every point of the outline and of the hole, in order.
[[nodiscard]] std::vector<Spoke> spokes_of(const Profile& profile);

/// The `count + 1` spokes that bound the `count` most nearly convex cells. There must be at least that many spokes.
[[nodiscard]] std::vector<Index> cell_bounds(const std::vector<Spoke>& spokes, std::size_t count);

}  // namespace meshsmith::prim
