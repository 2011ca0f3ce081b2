#pragma once

#include "mesh/model/geometry.hpp"
#include "mesh/prim/parameters.hpp"

namespace meshsmith::prim {

/// Hulls that together enclose the high level: cells of the profile, each swept over runs of the path.
/// There are as few as fit it well, and a convex prim has one.
[[nodiscard]] std::vector<Hull> swept_hulls(const Parameters& parameters, const CollisionLimits& limits);

/// One hull round some of a prim's points, of which there must be at least one.
[[nodiscard]] Hull hull_round(const std::vector<Vec3>& points, const CollisionLimits& limits);

}  // namespace meshsmith::prim
