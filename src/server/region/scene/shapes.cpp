#include "server/region/scene/shapes.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/collision/derive.hpp"
#include "mesh/collision/weight.hpp"
#include "server/region/scene/overload.hpp"

namespace meshsmith::scene {
namespace {

using Source = std::shared_ptr<const CollisionSource>;

/// The mode to ask the grid for, or nothing if the upload's own collision is the one.
std::string other_mode(const Object& object, const Prim& prim, const LocalAsset& own) {
    const CollisionReport report = own.collision_report();
    if (object.mode) return report.policy == to_string(*object.mode) ? "" : std::string(to_string(*object.mode));
    return prim.placed.shape_type == "convex" && report.shape_type != "convex" ? "convex" : "";
}

/// A prim's own collision has its triangles and its hulls, so no mode needs a worker.
Result<Source> prim_source(const Source& own, Collision mode, const CollisionLimits& limits) {
    if (mode == Collision::mesh || mode == Collision::automatic) return own;
    if (mode == Collision::hulls) return std::make_shared<const CollisionSource>(own->convex);
    if (mode == Collision::hull && own->convex.hulls.size() == 1)
        return std::make_shared<const CollisionSource>(own->convex);
    Surface corners{.positions = own->mesh.positions};
    for (const Hull& hull : own->convex.hulls) corners.positions.append_range(hull);
    Model model{.groups = {LodGroup{}}};
    model.groups.front().levels.front().push_back(std::move(corners));
    return collision::make_collision(model, DVec3(1), {.collision = mode}, limits, collision::Overhang::kept)
        .transform([](collision::CollisionResult made) {
            return std::make_shared<const CollisionSource>(std::move(made.source));
        });
}

/// Gives nothing if the prim's collision is not on disk yet, or if the build has failed.
std::optional<Collider> find_collider(const Object& object, const Prim& prim, AssetStore& assets, ShapeBuild& build) {
    const bool collides = object.mode ? object.mode != Collision::none : prim.placed.shape_type != "none";
    if (!collides || object.motion == Motion::phantom) return Collider{};
    const auto fail = [&](Findings refusals) {
        build.readiness = Readiness::failed;
        build.refusals = std::move(refusals);
        return std::nullopt;
    };

    SharedAsset asset = assets.lease(spec_of(prim))->asset();
    if (!asset || asset->state == AssetState::pending) return std::nullopt;
    // An upload that failed, in its textures say, may still yield collision that is asked for by name.
    const bool may_differ = !prim.shape && (asset->state == AssetState::ready || (object.mode && !asset->type.empty()));
    if (const std::string mode = may_differ ? other_mode(object, prim, *asset) : ""; !mode.empty()) {
        const AssetSpec spec{.asset = prim.placed.prim.mesh, .collision_mode = mode};
        asset = (build.leases[key_of(spec)] = assets.lease(spec))->asset();
        if (!asset || asset->state == AssetState::pending) return std::nullopt;
    }
    if (asset->state == AssetState::failed) return fail(asset->refusals);

    Result<Source> source = Source(asset, &asset->collision);
    if (prim.shape && object.mode) source = prim_source(*source, *object.mode, assets.policy().collision);
    if (!source) return fail(source.error().refusals);
    return Collider{.asset = asset, .source = *source};
}

Pose pose_of(const Prim& prim) {
    // A viewer may upload a prim that is thinner than a body can be.
    Pose pose = prim.placed.prim.pose;
    pose.scale = glm::max(pose.scale, min_prim_scale);
    return pose;
}

/// Every prim is a part, if only an empty one, so that a hit's part is its prim.
Result<Shape> prepare(const Object& object, const std::vector<Collider>& colliders, physics::ShapeCache& cache) {
    const CollisionSource nothing;
    std::vector<physics::StaticPart> fixed;
    std::vector<physics::DynamicPart> dynamic;
    for (std::size_t index = 0; index < colliders.size(); ++index) {
        const CollisionSource& source = colliders[index].source ? *colliders[index].source : nothing;
        fixed.push_back({source, pose_of(object.prims[index])});
        dynamic.push_back({source.convex, pose_of(object.prims[index])});
    }
    if (object.motion == Motion::dynamic) return cache.prepare_dynamic(dynamic);
    return cache.prepare_static(fixed);
}

Result<Shape> too_many_hulls(std::size_t hulls) {
    return refused({.code = Code::collision_too_large,
                    .message = concat("The object has ", counted(hulls, "hull"), "; a dynamic one may have ",
                                      max_dynamic_hulls, "."),
                    .found = figure(hulls),
                    .limit = figure(max_dynamic_hulls),
                    .remedy = "Set its collision mode to hull, link fewer prims, or make it static."});
}

double weight_of(const Collider& collider, const Prim& prim, Motion motion) {
    if (!collider.source) return 0;
    return motion == Motion::dynamic ? collision::physics_weight(collider.source->convex.hulls)
                                     : collision::physics_weight(*collider.source, pose_of(prim).scale);
}

}  // namespace

AssetSpec spec_of(const Prim& prim) {
    return {.asset = prim.placed.prim.mesh, .shape = prim.shape};
}

Leases lease_assets(AssetStore& assets, const Object& object) {
    Leases leases;
    for (const std::string& asset : assets_of(object)) leases[asset] = assets.lease({.asset = asset});
    for (const Prim& prim : object.prims)
        if (prim.shape) leases[key_of(spec_of(prim))] = assets.lease(spec_of(prim));
    return leases;
}

ShapeBuild build_shape(const Object& object, AssetStore& assets, physics::ShapeCache& cache) {
    ShapeBuild build;
    std::vector<Collider> colliders;
    // The loop goes on past a prim that must wait, so that all that is missing is asked for at once.
    std::map<std::string, std::optional<Collider>> by_kind;
    for (const Prim& prim : object.prims) {
        const auto [kind, is_new] = by_kind.try_emplace(key_of(spec_of(prim)) + prim.placed.shape_type);
        if (is_new) kind->second = find_collider(object, prim, assets, build);
        if (kind->second) colliders.push_back(*kind->second);
    }
    if (colliders.size() < object.prims.size()) return build;

    for (const Collider& collider : colliders)
        build.hulls += collider.source ? collider.source->convex.hulls.size() : 0;
    if (object.motion != Motion::phantom) {
        const bool is_too_rich = object.motion == Motion::dynamic && build.hulls > max_dynamic_hulls;
        const Result<Shape> shape = is_too_rich ? too_many_hulls(build.hulls) : prepare(object, colliders, cache);
        if (!shape)
            return {
                .readiness = Readiness::failed, .refusals = shape.error().refusals, .leases = std::move(build.leases)};
        build.shape = *shape;
    }
    for (std::size_t index = 0; index < colliders.size(); ++index)
        build.weights.push_back(weight_of(colliders[index], object.prims[index], object.motion));
    build.colliders = std::move(colliders);
    build.readiness = Readiness::ready;
    return build;
}

}  // namespace meshsmith::scene
