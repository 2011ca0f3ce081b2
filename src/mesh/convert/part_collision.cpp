#include "mesh/convert/part_collision.hpp"

#include <glm/gtc/quaternion.hpp>

#include "base/findings.hpp"
#include "base/parallel.hpp"
#include "mesh/collision/file.hpp"
#include "mesh/collision/triangles.hpp"
#include "mesh/collision/weight.hpp"
#include "mesh/model/posing.hpp"

namespace meshsmith {
namespace {

/// Every part's shapes as the proxies of one model, in metres.
Model proxies_of_parts(const parts::Division& division, std::span<const collision::CollisionResult> results,
                       const DVec3& scale) {
    const bool has_triangles =
        std::ranges::any_of(results, [](const auto& result) { return !result.source.mesh.triangles.empty(); });
    Model model{.box = {.extent = scale}};
    for (const parts::Part& part : division.parts) {
        const auto add = [&](ProxyKind kind, TriangleMesh mesh) {
            for (Vec3& point : mesh.positions)
                point = part.pose.position + part.pose.rotation * (DVec3(point) * part.pose.scale);
            model.proxies.push_back({.where = part.name, .kind = kind, .mesh = std::move(mesh)});
        };
        const CollisionSource& source = results[part.mesh].source;
        if (!source.mesh.triangles.empty()) add(ProxyKind::triangles, source.mesh);
        for (const Hull& hull : source.convex.hulls) {
            add(has_triangles ? ProxyKind::dynamic_hull : ProxyKind::hull, {.positions = hull});
            // A static body that has triangles is made of them alone.
            if (has_triangles && source.mesh.triangles.empty()) add(ProxyKind::triangles, collision::surface_of(hull));
        }
    }
    return model;
}

Result<collision::CollisionResult> whole_of(const parts::Division& division,
                                            std::span<const collision::CollisionResult> results, const ModelSize& size,
                                            const CollisionLimits& limits) {
    // A lone part's box is the model's, unless it has been made thick enough for a prim.
    if (division.parts.size() == 1) return results.front();
    auto whole =
        collision::make_collision(proxies_of_parts(division, results, size.scale), glm::max(size.scale, min_prim_scale),
                                  {.collision = Collision::none}, limits, collision::Overhang::pressed_in);
    if (!whole) return whole;
    whole->authored = std::ranges::any_of(results, &collision::CollisionResult::authored);
    whole->warnings.clear();
    for (const collision::CollisionResult& result : results)
        for (const Finding& warning : result.warnings) report(whole->warnings, warning);
    return whole;
}

}  // namespace

Result<PartsCollision> collide_parts(const parts::Division& division, const ModelSize& size, const Options& options,
                                     const CollisionLimits& limits) {
    std::vector<Result<collision::CollisionResult>> results(division.meshes.size());
    parallel_for(results.size(), [&](std::size_t index) {
        const auto& [model, scale, moves] = division.meshes[index];
        const auto collision_of = [&](const Model& still) {
            return collision::make_collision(still, scale, options, limits, collision::Overhang::pressed_in);
        };
        results[index] = model.skin ? collision_of(at_rest(model)) : collision_of(model);
    });
    PartsCollision collision;
    for (Result<collision::CollisionResult>& result : results) {
        if (!result) return std::unexpected(std::move(result.error()));
        collision.meshes.push_back(std::move(*result));
    }
    for (const parts::Part& part : division.parts)
        collision.weight += collision::physics_weight(collision.meshes[part.mesh].source, part.pose.scale);
    auto whole = whole_of(division, collision.meshes, size, limits);
    if (!whole) return std::unexpected(std::move(whole.error()));
    collision.whole = std::move(*whole);
    return collision;
}

}  // namespace meshsmith
