#include "import/reader/archive/proxies.hpp"

#include <set>

#include "mesh/collision/convex_hull.hpp"
#include "mesh/collision/triangles.hpp"
#include "mesh/convert/assemble_faces.hpp"
#include "mesh/formats/slmesh/quantise.hpp"

namespace meshsmith::archive {
namespace {

using opensim::PhysicsShape;

void add_hull(std::vector<Proxy>& proxies, std::vector<Vec3> points) {
    if (points.empty()) return;
    // The unit box lies within the unit ball, as `convex_hull` needs.
    for (Vec3& point : points) point = glm::clamp(point, -0.5F, 0.5F);
    collision::Polytope polytope = collision::convex_hull(points);
    if (polytope.faces.empty()) return;
    proxies.push_back({.kind = ProxyKind::hull,
                       .mesh = {.positions = std::move(polytope.vertices), .triangles = std::move(polytope.faces)}});
}

TriangleMesh bare_mesh(const Surfaces& faces) {
    TriangleMesh mesh;
    for (const Surface& face : faces)
        collision::append(mesh, {.positions = face.positions, .triangles = face.triangles});
    return mesh;
}

/// Whether the triangles only repeat the hulls, as in a mesh that meshsmith made for OpenSimulator.
bool are_faces_of(const TriangleMesh& triangles, std::span<const slmesh::Hull> hulls) {
    std::set<slmesh::Packed3> corners;
    std::size_t hull_triangles = 0;
    for (const slmesh::Hull& hull : hulls) {
        for (const DVec3& point : hull) corners.insert(slmesh::pack(point, slmesh::unit_box));
        hull_triangles += 2 * std::max<std::size_t>(hull.size(), 2) - 4;
    }
    const auto is_corner = [&](const Vec3& point) {
        return corners.contains(slmesh::pack(DVec3(point), slmesh::unit_box));
    };
    // Rounding can sink a few corners into their hull, which then has fewer faces.
    const std::size_t count = triangles.triangles.size();
    return count <= hull_triangles && 10 * count >= 9 * hull_triangles &&
           std::ranges::all_of(triangles.positions, is_corner);
}

}  // namespace

std::vector<Proxy> proxies_of(const slmesh::Asset& mesh, PhysicsShape shape) {
    if (shape == PhysicsShape::none) return {};
    const bool is_detailed = shape == PhysicsShape::prim;
    if (is_detailed && triangle_count(mesh.physics_mesh) > 0) {
        Surfaces faces;
        for (const slmesh::Face& face : mesh.physics_mesh) faces.push_back(placed_face(face, {}));
        if (TriangleMesh triangles = bare_mesh(faces); !are_faces_of(triangles, mesh.hulls))
            return {{.kind = ProxyKind::triangles, .mesh = std::move(triangles)}};
    }
    std::vector<Proxy> proxies;
    for (const slmesh::Hull& hull :
         is_detailed && !mesh.hulls.empty() ? std::span(mesh.hulls) : std::span(&mesh.bounding_hull, 1))
        add_hull(proxies, {hull.begin(), hull.end()});
    return proxies;
}

std::vector<Proxy> proxies_of(const Surfaces& faces, PhysicsShape shape) {
    std::vector<Proxy> proxies;
    if (shape == PhysicsShape::convex) add_hull(proxies, bare_mesh(faces).positions);
    if (shape == PhysicsShape::prim) proxies.push_back({.kind = ProxyKind::triangles, .mesh = bare_mesh(faces)});
    return proxies;
}

}  // namespace meshsmith::archive
