#include "mesh/formats/gltf/read_model.hpp"

#include <algorithm>

#include <glm/mat3x3.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/armature.hpp"
#include "mesh/formats/gltf/model_builder.hpp"
#include "mesh/model/posing.hpp"

namespace meshsmith::gltf {
namespace {

/// Adds the corners of a local box, unless the transform throws one out of range.
bool add_corners(DBox& world, const DBox& local, const glm::dmat4& transform) {
    for (int corner = 0; corner < 8 && !local.empty(); ++corner) {
        const DVec3 point =
            transformed(transform, glm::mix(local.low, local.high, glm::bvec3(corner & 1, corner & 2, corner & 4)));
        if (!is_finite(point) || largest(glm::abs(point)) > max_coordinate) return false;
        world.add(point);
    }
    return true;
}

/// The world box of the declared bounds, or nothing if a placement is out of range.
std::optional<DBox> declared_world_box(const Document& document, std::span<const Placement> placements,
                                       const DecodedMeshes& decoded, Findings& refusals) {
    DBox declared;
    DBox measured;
    bool all_in_range = true;
    for (const Placement& placement : placements) {
        bool in_range = true;
        const std::vector<Primitive>& primitives = document.meshes[placement.mesh].primitives;
        for (std::size_t i = 0; i < primitives.size(); ++i) {
            if (primitives[i].positions == no_index) continue;
            const DecodedPrimitive& local = decoded[placement.shape][i];
            const std::optional<DBox>& stated = document.accessors[primitives[i].positions].bounds;
            in_range &= add_corners(declared, stated && !local.morphed ? *stated : local.bounds, placement.to_region) &&
                        add_corners(measured, local.bounds, placement.to_region);
        }
        all_in_range &= in_range;
        if (in_range) continue;
        report(refusals, {.code = Code::non_finite_value,
                          .message = "This node's transform or its mesh's bounds put it absurdly far away.",
                          .where = place_of_node(document, placement.node),
                          .limit = max_coordinate,
                          .remedy = "Reset the scale and position of the object and its parents."});
    }
    return all_in_range && !declared.empty() ? std::optional(declared) : std::nullopt;
}

Surface placed(Surface surface, const glm::dmat4& to_region, const DVec3& center) {
    for (Vec3& position : surface.positions) position = transformed(to_region, position) - center;

    // A mirror reverses winding, and viewers cull by winding.
    const glm::dmat3 linear(to_region);
    const bool mirrored = glm::determinant(linear) < 0;
    if (mirrored)
        for (Triangle& triangle : surface.triangles) std::swap(triangle[1], triangle[2]);
    if (surface.normals.empty()) return flat_shaded(surface);

    const glm::dmat3 cofactors = cofactors_of(linear);
    const glm::dmat3 to_normal = mirrored ? -cofactors : cofactors;
    for (Vec3& normal : surface.normals) normal = unit_or(to_normal * DVec3(normal), DVec3(0));
    if (std::ranges::contains(surface.normals, Vec3(0))) rebuild_lost_normals(surface);
    return surface;
}

void note_overhang(PlacedModel& result, const Surface& surface, const ReferenceBox& box, Index node) {
    Vec3 reach(0);
    for (const Vec3& position : surface.positions) reach = glm::max(reach, glm::abs(position));
    const DVec3 overhang = DVec3(reach) - box.extent / 2.0;
    if (largest(overhang) > largest(result.overhang)) result.overhanging_node = node;
    result.overhang = glm::max(result.overhang, overhang);
}

/// A skin moves vertices wherever it likes, so declared bounds say nothing, and the box is measured.
bool measure_box(Model& model, Findings& refusals) {
    const auto is_near = [](const Vec3& position) {
        return is_finite(position) && largest(glm::abs(position)) <= max_coordinate;
    };
    const auto all_near = [&](const Model& posed) {
        bool near = std::ranges::all_of(
            posed.proxies, [&](const Proxy& proxy) { return std::ranges::all_of(proxy.mesh.positions, is_near); });
        for_each_surface(posed,
                         [&](const Surface& surface) { near &= std::ranges::all_of(surface.positions, is_near); });
        return near;
    };
    if (all_near(model) && (!model.skin || all_near(at_rest(model)))) {
        set_box(model, bounds_of(model));
        return true;
    }
    report(refusals, {.code = Code::non_finite_value,
                      .message = "The joints or the nodes put some vertices absurdly far away.",
                      .limit = max_coordinate,
                      .remedy = "Reset the scale and position of the armature and its meshes."});
    return false;
}

}  // namespace

PlacedModel read_model(const Document& document, std::span<const Placement> placements, Verdict& verdict, Skins skins) {
    DecodedMeshes decoded = decode_meshes(document, placements, verdict);
    std::optional<Armature> armature = armature_of(document, placements, decoded, skins, verdict.refusals);
    ReferenceBox box{.center = armature ? armature->origin : DVec3(0)};
    if (!armature) {
        const std::optional<DBox> declared = declared_world_box(document, placements, decoded, verdict.refusals);
        if (!declared) return {};
        box = {.center = declared->center(), .extent = glm::max(declared->extent(), min_reference_extent)};
    }

    std::vector<std::size_t> uses_left(decoded.size());
    for (const Placement& placement : placements) ++uses_left[placement.shape];

    PlacedModel result;
    std::vector<Proxy> proxies;
    ModelBuilder builder(document);
    for (const Placement& placement : placements) {
        const bool last_use = --uses_left[placement.shape] == 0;
        Surface colliding;
        const std::vector<Primitive>& primitives = document.meshes[placement.mesh].primitives;
        for (std::size_t i = 0; i < primitives.size(); ++i) {
            DecodedPrimitive& local = decoded[placement.shape][i];
            if (local.surface.triangles.empty()) continue;
            Surface surface = last_use ? std::move(local.surface) : Surface(local.surface);
            if (!armature) {
                surface = placed(std::move(surface), placement.to_region, box.center);
                note_overhang(result, surface, box, placement.node);
                if (placement.collides) append(colliding, surface);
            } else {
                const Rigging rigging{*armature, placement, document.nodes[placement.node].skin, local.weights};
                if (placement.collides) append(colliding, in_rest_pose(surface, rigging));
                surface = skins == Skins::kept ? in_bind_pose(std::move(surface), rigging)
                                               : in_rest_pose(std::move(surface), rigging);
                if (rigging.skin != no_index && placement.role == Role::drawn &&
                    local.weights.most > result.most_influences) {
                    result.most_influences = local.weights.most;
                    result.most_influenced = place_of_primitive(document, placement.mesh, i);
                }
            }
            if (placement.role == Role::drawn) builder.add(placement, primitives[i].material, std::move(surface));
        }
        if (!colliding.triangles.empty())
            proxies.push_back({.where = place(name_of(document, placement), concat("/nodes/", placement.node)),
                               .kind = *placement.collides,
                               .mesh = {std::move(colliding.positions), std::move(colliding.triangles)},
                               .object = placement.node});
    }
    result.model = builder.finish(box);
    result.model.proxies = std::move(proxies);
    if (!armature) return result;
    if (skins == Skins::kept) result.model.skin = std::move(armature->skin);
    return measure_box(result.model, verdict.refusals) ? std::move(result) : PlacedModel();
}

}  // namespace meshsmith::gltf
