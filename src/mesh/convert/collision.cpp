#include "mesh/convert/collision.hpp"

#include "base/text.hpp"
#include "mesh/collision/file.hpp"
#include "mesh/collision/triangles.hpp"
#include "mesh/formats/slmesh/quantise.hpp"

namespace meshsmith {
namespace {

slmesh::Hull widened(const Hull& hull) {
    return {hull.begin(), hull.end()};
}

bool is_one_hull(const collision::CollisionResult& result) {
    return result.source.convex.hulls.size() == 1 && result.source.convex.hulls[0] == result.bounding_hull;
}

slmesh::Level packed_triangles(const TriangleMesh& mesh) {
    return slmesh::pack_bare_faces(mesh.positions, mesh.triangles);
}

/// The triangles for both of OpenSimulator's engines. Without any, BulletSim collides with the medium level of detail,
/// and ubODE builds each hull again from its points, which loses all or half of some thin ones.
slmesh::Level opensimulator_triangles(const CollisionSource& source) {
    TriangleMesh mesh = source.mesh;
    if (mesh.triangles.empty())
        for (const Hull& hull : source.convex.hulls) collision::append(mesh, collision::surface_of(hull));
    // A root cannot have the shape type None, so what should not collide gets a speck.
    constexpr float speck = 4.0F / 65535;
    if (mesh.triangles.empty()) mesh = {.positions = {Vec3(0), {speck, 0, 0}, {0, speck, 0}}, .triangles = {{0, 1, 2}}};

    // BulletSim numbers the vertices of all the faces together in 16 bits.
    constexpr std::size_t most_vertices = 65536;
    for (;;) {
        slmesh::Level faces = packed_triangles(mesh);
        std::size_t vertices = 0;
        for (const slmesh::Face& face : faces) vertices += face.positions.size();
        if (vertices <= most_vertices) return faces;
        mesh = collision::reduced(collision::clean(mesh), DVec3(1), mesh.triangles.size() * most_vertices / vertices);
    }
}

}  // namespace

/// Set to Convex Hull, a mesh collides as its bounding hull alone.
std::string_view shape_type_of(const collision::CollisionResult& result, Target target) {
    if (result.bounding_hull.empty()) return "none";
    const bool is_convex = is_one_hull(result) && result.source.mesh.triangles.empty();
    // ubODE reads the triangles only of a mesh that is set to Prim.
    return is_convex && target != Target::opensimulator ? "convex" : "prim";
}

void add_collision(Converted& converted, const CollisionSource& source, std::string_view policy,
                   std::string_view shape_type) {
    const auto& [box, scale] = converted.manifest.size.value();
    ManifestCollision entry{.report = {.policy = std::string(policy),
                                       .hulls = source.convex.hulls.size(),
                                       .triangles = source.mesh.triangles.size(),
                                       .as_static = static_kind(source, scale),
                                       .as_dynamic = dynamic_kind(source.convex, scale),
                                       .shape_type = std::string(shape_type)}};
    for (const Hull& hull : source.convex.hulls) entry.report.vertices += hull.size();
    if (entry.report.hulls > 0)
        entry.asset = converted.add("collision", "collision", collision::write_collision(source, box));
    converted.manifest.collision = std::move(entry);
}

void add_collision(Converted& converted, const collision::CollisionResult& result, const Options& options) {
    converted.manifest.warnings.append_range(result.warnings);
    const std::string_view with_proxies = result.derived ? "mixed" : "authored";
    add_collision(converted, result.source, result.authored ? with_proxies : to_string(options.collision),
                  shape_type_of(result, options.target));
    CollisionReport& report = converted.manifest.collision.value().report;
    report.openings = result.openings;
    report.clear_openings = result.clear_openings;
}

void add_physics_blocks(slmesh::Blocks& blocks, const collision::CollisionResult& result, Target target) {
    const bool is_for_opensimulator = target == Target::opensimulator;
    if (is_for_opensimulator) {
        blocks.physics_mesh = slmesh::write_level(opensimulator_triangles(result.source), 9);
    } else if (!result.source.mesh.triangles.empty()) {
        blocks.physics_mesh = slmesh::write_level(packed_triangles(result.source.mesh), 9);
    }
    if (result.bounding_hull.empty()) return;
    std::vector<slmesh::Hull> hulls;
    // BulletSim makes a physical prim of the listed hulls, and never of the bounding one.
    if (is_for_opensimulator || !is_one_hull(result))
        for (const Hull& hull : result.source.convex.hulls) hulls.push_back(widened(hull));
    blocks.physics_convex = slmesh::write_convex(widened(result.bounding_hull), hulls);
}

void add_proxies(const slmesh::Asset& asset, Model& model) {
    std::vector<Proxy>& proxies = model.proxies;
    Proxy triangles{.where = "/physics_mesh", .kind = ProxyKind::triangles};
    for (const slmesh::Face& face : asset.physics_mesh) {
        TriangleMesh piece;
        for (const auto& [a, b, c] : face.triangles) piece.triangles.push_back({a, b, c});
        for (const slmesh::Packed3& position : face.positions)
            piece.positions.emplace_back(face.position_domain.unpack(position));
        collision::append(triangles.mesh, piece);
    }
    const ProxyKind hull_kind = triangles.mesh.triangles.empty() ? ProxyKind::hull : ProxyKind::dynamic_hull;
    const auto add_hull = [&](const slmesh::Hull& hull, std::string where) {
        proxies.push_back(
            {.where = std::move(where), .kind = hull_kind, .mesh = {.positions = {hull.begin(), hull.end()}}});
    };
    for (const slmesh::Hull& hull : asset.hulls) add_hull(hull, concat("/physics_convex/HullList/", proxies.size()));
    if (asset.hulls.empty() && !asset.bounding_hull.empty())
        add_hull(asset.bounding_hull, "/physics_convex/BoundingVerts");
    if (!triangles.mesh.triangles.empty()) proxies.push_back(std::move(triangles));
    for (LodGroup& group : model.groups) group.has_proxy = !proxies.empty();
}

}  // namespace meshsmith
