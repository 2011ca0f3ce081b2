#include "base/text.hpp"
#include "mesh/model/geometry.hpp"
#include "meshsmith/collision.hpp"

namespace meshsmith {

std::string_view to_string(ShapeKind kind) {
    using enum ShapeKind;
    return enum_name(
        kind,
        {{none, "none"}, {box, "box"}, {sphere, "sphere"}, {trimesh, "trimesh"}, {hull, "hull"}, {hulls, "hulls"}});
}

ShapeKind dynamic_kind(const ConvexShape& shape, const DVec3& scale) {
    if (shape.hulls.size() != 1) return shape.hulls.empty() ? ShapeKind::none : ShapeKind::hulls;
    if (shape.analytic == Analytic::box) return ShapeKind::box;
    const bool even = scale.x == scale.y && scale.y == scale.z;
    return shape.analytic == Analytic::sphere && even ? ShapeKind::sphere : ShapeKind::hull;
}

ShapeKind static_kind(const CollisionSource& source, const DVec3& scale) {
    const ShapeKind convex = dynamic_kind(source.convex, scale);
    const bool exact = convex == ShapeKind::box || convex == ShapeKind::sphere;
    return exact || source.mesh.triangles.empty() ? convex : ShapeKind::trimesh;
}

}  // namespace meshsmith
