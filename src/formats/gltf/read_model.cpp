#include "formats/gltf/read_model.hpp"

#include <algorithm>
#include <set>

#include <glm/mat3x3.hpp>

#include "core/findings.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "formats/gltf/model_builder.hpp"
#include "formats/gltf/primitive.hpp"

namespace meshsmith::gltf {
namespace {

/// By mesh, then primitive. Only placed meshes are decoded, and each of them once.
using DecodedMeshes = std::vector<std::vector<DecodedPrimitive>>;

/// One warning for a flaw that an exporter tends to repeat in every primitive.
void warn_once(Findings& warnings, Finding warning, const std::vector<std::string>& places) {
    if (places.empty()) return;
    warning.where =
        places.size() == 1 ? places.front() : concat(places.front(), " and ", grouped(places.size() - 1), " more");
    report(warnings, std::move(warning));
}

DecodedMeshes decode_meshes(const Document& document, std::span<const Placement> placements, Verdict& verdict) {
    DecodedMeshes decoded(document.meshes.size());
    std::vector<std::pair<Index, std::size_t>> jobs;
    for (const Placement& placement : placements) {
        const std::vector<Primitive>& primitives = document.meshes[placement.mesh].primitives;
        if (!decoded[placement.mesh].empty()) continue;
        decoded[placement.mesh].resize(primitives.size());
        for (std::size_t i = 0; i < primitives.size(); ++i)
            if (primitives[i].readable && primitives[i].triangles > 0) jobs.emplace_back(placement.mesh, i);
    }
    std::vector<std::expected<DecodedPrimitive, Finding>> results(jobs.size());
    parallel_for(jobs.size(), [&](std::size_t job) {
        results[job] = decode_primitive(document, document.meshes[jobs[job].first].primitives[jobs[job].second]);
    });

    std::vector<std::string> unbounded;
    std::vector<std::string> inexact;
    std::vector<std::string> unnormalised;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        const auto [mesh, primitive] = jobs[job];
        const std::string where = place_of_primitive(document, mesh, primitive);
        if (!results[job]) {
            results[job].error().where = where;
            report(verdict.refusals, std::move(results[job].error()));
            continue;
        }
        if (!document.accessors[document.meshes[mesh].primitives[primitive].positions].bounds)
            unbounded.push_back(where);
        if (results[job]->inexact_bounds) inexact.push_back(where);
        if (results[job]->unnormalised_normals) unnormalised.push_back(where);
        decoded[mesh][primitive] = std::move(*results[job]);
    }
    warn_once(verdict.warnings,
              {.code = Code::missing_bounds, .message = "Positions declare no bounds, so they were measured."},
              unbounded);
    warn_once(
        verdict.warnings,
        {.code = Code::inexact_bounds,
         .message = "The declared bounds differ from the vertices. The model's size is taken from the declared ones."},
        inexact);
    warn_once(verdict.warnings,
              {.code = Code::unnormalised_normals,
               .message = "Some normals are not of unit length. They were normalised, and any of zero length rebuilt "
                          "from the surface."},
              unnormalised);
    return decoded;
}

DVec3 transformed(const glm::dmat4& transform, const DVec3& point) {
    return DVec3(transform[0]) * point.x + DVec3(transform[1]) * point.y + DVec3(transform[2]) * point.z +
           DVec3(transform[3]);
}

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

/// Nothing if a placement is out of range.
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
            const DBox& vertices = decoded[placement.mesh][i].bounds;
            in_range &= add_corners(declared, document.accessors[primitives[i].positions].bounds.value_or(vertices),
                                    placement.to_region) &&
                        add_corners(measured, vertices, placement.to_region);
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

    // Cofactors are the inverse transpose up to a factor, and exist even where a scale is zero.
    const glm::dmat3 cofactors(glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]),
                               glm::cross(linear[0], linear[1]));
    const glm::dmat3 to_normal = mirrored ? -cofactors : cofactors;
    for (Vec3& normal : surface.normals) normal = unit_or(to_normal * DVec3(normal), DVec3(0));
    if (std::ranges::contains(surface.normals, Vec3(0))) rebuild_lost_normals(surface);
    return surface;
}

ModelBuilder builder_for(const Document& document, std::span<const Placement> placements,
                         const DecodedMeshes& decoded) {
    ModelBuilder builder(document);
    std::set<Index> drawn_meshes;
    for (const Placement& placement : placements)
        if (placement.role == Role::drawn) drawn_meshes.insert(placement.mesh);
    for (const Index mesh : drawn_meshes)
        for (std::size_t i = 0; i < decoded[mesh].size(); ++i)
            if (!decoded[mesh][i].surface.triangles.empty())
                builder.note_colours(document.meshes[mesh].primitives[i].material, decoded[mesh][i].colours);
    builder.settle_colours();
    return builder;
}

}  // namespace

PlacedModel read_model(const Document& document, std::span<const Placement> placements, Verdict& verdict) {
    DecodedMeshes decoded = decode_meshes(document, placements, verdict);
    const std::optional<DBox> declared = declared_world_box(document, placements, decoded, verdict.refusals);
    if (!declared) return {};
    const ReferenceBox box{.center = declared->center(), .extent = glm::max(declared->extent(), min_reference_extent)};

    std::vector<std::size_t> uses_left(document.meshes.size());
    for (const Placement& placement : placements) ++uses_left[placement.mesh];

    PlacedModel result;
    std::vector<Proxy> proxies;
    ModelBuilder builder = builder_for(document, placements, decoded);
    for (const Placement& placement : placements) {
        const bool last_use = --uses_left[placement.mesh] == 0;
        Surface colliding;
        const std::vector<Primitive>& primitives = document.meshes[placement.mesh].primitives;
        for (std::size_t i = 0; i < primitives.size(); ++i) {
            Surface& local = decoded[placement.mesh][i].surface;
            if (local.triangles.empty()) continue;
            Surface surface = placed(last_use ? std::move(local) : Surface(local), placement.to_region, box.center);

            Vec3 reach(0);
            for (const Vec3& position : surface.positions) reach = glm::max(reach, glm::abs(position));
            const DVec3 overhang = DVec3(reach) - box.extent / 2.0;
            if (largest(overhang) > largest(result.overhang)) result.overhanging_node = placement.node;
            result.overhang = glm::max(result.overhang, overhang);
            if (placement.collides) append(colliding, surface);
            if (placement.role == Role::drawn)
                builder.add(placement, primitives[i].material, std::move(surface), decoded[placement.mesh][i].colours);
        }
        if (!colliding.triangles.empty())
            proxies.push_back({.where = place(name_of(document, placement), concat("/nodes/", placement.node)),
                               .kind = *placement.collides,
                               .mesh = {std::move(colliding.positions), std::move(colliding.triangles)}});
    }
    result.model = builder.finish(box, verdict.warnings);
    result.model.proxies = std::move(proxies);
    return result;
}

}  // namespace meshsmith::gltf
