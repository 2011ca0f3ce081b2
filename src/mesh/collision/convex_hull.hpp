#pragma once

#include <span>

#include "mesh/collision/polytope.hpp"

namespace meshsmith::collision {

/// When a hull may stop growing. The default is the exact hull.
struct HullFit {
    float tolerance = 0;   ///< No point is left farther outside than this, unless another limit is reached.
    float least_gain = 0;  ///< A corner must add this share of the volume.
    std::size_t max_vertices = std::numeric_limits<std::size_t>::max();
};

/// Quickhull (Barber, Dobkin and Huhdanpaa, 1996) in exact arithmetic. The corner that adds most volume
/// comes first, so a hull that stops early is a good one of its size however thin it is.
///
/// There must be a point, and all must be in the unit ball. If they span no volume, corners are added
/// a few lattice steps away until they do.
[[nodiscard]] Polytope convex_hull(std::span<const Vec3> points, const HullFit& fit = {});

/// How far the points stand off the plane of their widest triangle: zero if they span no volume.
/// They may lie anywhere.
[[nodiscard]] double flatness_of(std::span<const Vec3> points);

}  // namespace meshsmith::collision
