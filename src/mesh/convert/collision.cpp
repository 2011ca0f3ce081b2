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

}  // namespace

/// Set to Convex Hull, a mesh collides as its bounding hull alone.
std::string_view shape_type_of(const collision::CollisionResult& result) {
    if (result.bounding_hull.empty()) return "none";
    return is_one_hull(result) && result.source.mesh.triangles.empty() ? "convex" : "prim";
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
                  shape_type_of(result));
    CollisionReport& report = converted.manifest.collision.value().report;
    report.openings = result.openings;
    report.clear_openings = result.clear_openings;
}

void add_physics_blocks(slmesh::Blocks& blocks, const collision::CollisionResult& result) {
    if (result.bounding_hull.empty()) return;
    std::vector<slmesh::Hull> hulls;
    if (!is_one_hull(result))
        for (const Hull& hull : result.source.convex.hulls) hulls.push_back(widened(hull));
    blocks.physics_convex = slmesh::write_convex(widened(result.bounding_hull), hulls);
    const TriangleMesh& mesh = result.source.mesh;
    if (!mesh.triangles.empty())
        blocks.physics_mesh = slmesh::write_level(slmesh::pack_bare_faces(mesh.positions, mesh.triangles), 9);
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
