#include "import/reader/archive/proxies.hpp"

#include "mesh/collision/convex_hull.hpp"
#include "mesh/convert/assemble_faces.hpp"
#include "mesh/formats/gltf/names.hpp"

namespace meshsmith::archive {
namespace {

/// Empty if the rules have none.
std::string name_for(ProxyKind kind, const NamingRules& rules) {
    for (const std::string& suffix : rules.proxy_suffixes)
        if (gltf::proxy_kind("Collision" + suffix, rules) == kind) return "Collision" + suffix;
    return {};
}

gltf::BareShape hull_of(const slmesh::Hull& hull, const Pose& pose) {
    // The unit box lies within the unit ball.
    std::vector<Vec3> points;
    for (const DVec3& point : hull) points.emplace_back(glm::clamp(point, -0.5, 0.5));
    collision::Polytope polytope = collision::convex_hull(points);
    for (Vec3& point : polytope.vertices) point = pose.position + pose.rotation * (DVec3(point) * pose.scale);
    return {.positions = std::move(polytope.vertices), .triangles = std::move(polytope.faces)};
}

}  // namespace

std::vector<gltf::BareShape> proxies_of(const opensim::Part& part, const slmesh::Asset& mesh,
                                        const NamingRules& rules) {
    const bool is_detailed = part.physics == opensim::PhysicsShape::prim;
    const bool has_triangles = is_detailed && triangle_count(mesh.physics_mesh) > 0;
    const std::string name = name_for(has_triangles ? ProxyKind::triangles : ProxyKind::hull, rules);
    if (name.empty()) return {};
    std::vector<gltf::BareShape> shapes;
    if (has_triangles) {
        Surface whole;
        for (const slmesh::Face& face : mesh.physics_mesh) append(whole, placed_face(face, part.pose));
        shapes.push_back({.positions = std::move(whole.positions), .triangles = std::move(whole.triangles)});
    } else {
        for (const slmesh::Hull& hull :
             is_detailed && !mesh.hulls.empty() ? std::span(mesh.hulls) : std::span(&mesh.bounding_hull, 1))
            if (!hull.empty()) shapes.push_back(hull_of(hull, part.pose));
    }
    for (gltf::BareShape& shape : shapes) shape.name = name;
    return shapes;
}

}  // namespace meshsmith::archive
