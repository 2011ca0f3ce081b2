#include "mesh/collision/weight.hpp"

#include <algorithm>

#include "mesh/collision/triangles.hpp"

namespace meshsmith::collision {

double physics_weight(const std::vector<Hull>& hulls) {
    std::size_t charged = hulls.size();
    for (const Hull& hull : hulls) charged += hull.size();
    return weight_of_a_hull_or_vertex * static_cast<double>(charged);
}

double physics_weight(const CollisionSource& source, const DVec3& scale) {
    if (static_kind(source, scale) != ShapeKind::trimesh) return physics_weight(source.convex.hulls);
    // Narrow triangles are dear, since a body touches many at once.
    constexpr double weight_of_a_metre_wide_triangle = 0.019;
    double weight = 0;
    for (const Triangle& triangle : source.mesh.triangles)
        weight += weight_of_a_metre_wide_triangle /
                  std::clamp(width_of(at_corners(source.mesh.positions, triangle), scale), 0.001, 20.0);
    return std::max(weight, 0.5);
}

}  // namespace meshsmith::collision
