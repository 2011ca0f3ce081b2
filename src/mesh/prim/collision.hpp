#pragma once

#include "mesh/model/geometry.hpp"
#include "mesh/prim/parameters.hpp"
#include "mesh/prim/profile.hpp"

namespace meshsmith::prim {

/// Hulls that together enclose the high level: cells of the profile, each swept over runs of the path.
/// There are as few as fit it well, and a convex prim has one.
[[nodiscard]] std::vector<Hull> swept_hulls(const Parameters& parameters, const CollisionLimits& limits);

/// One hull round some of a prim's points, of which there must be at least one.
[[nodiscard]] Hull hull_round(const std::vector<Vec3>& points, const CollisionLimits& limits);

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

/// `prim_collision` for a shape that is already unpacked. Its warnings do not depend on how that was packed.
[[nodiscard]] Result<PrimCollision> collision_of(const Parameters& parameters, ByteView sculpt_map,
                                                 const Policy& policy);

}  // namespace meshsmith::prim
