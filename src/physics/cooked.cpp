#include "physics/cooked.hpp"

#include <glm/common.hpp>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/model/geometry.hpp"
#include "physics/checks.hpp"

namespace meshsmith::physics {
namespace {

/// Raise it when `cook`, `save_cooked`, an entry's layout on disk or what `check_collision` accepts changes.
constexpr int format_version = 2;

ReferenceBox box_round(const DBox& bounds) {
    return {.center = bounds.center(), .extent = glm::max(bounds.extent(), 1e-12)};
}

std::vector<glm::vec3> within(const ReferenceBox& box, std::vector<glm::vec3> points) {
    for (glm::vec3& point : points) point = (glm::dvec3(point) - box.center) / box.extent;
    return points;
}

std::unexpected<Verdict> not_cooked(std::string_view what, std::string_view reason) {
    return refused({.code = Code::invalid_collision,
                    .message = concat(engine_name(), " could not cook ", what, ": ", reason),
                    .remedy = "Derive the collision again, or simplify it."});
}

Result<CookedCollider> cook_hull(const Hull& hull, std::size_t index) {
    DBox bounds;
    for (const glm::vec3& point : hull) bounds.add(DVec3(point));
    const ReferenceBox box = box_round(bounds);
    const auto collider = engine::cook_hull(within(box, hull));
    if (!collider) return not_cooked(concat("hull ", index), collider.error());
    return CookedCollider{.collider = *collider, .box = box, .solid = solid_within(engine::surface_of(**collider))};
}

Result<CookedCollider> cook_mesh(const TriangleMesh& mesh) {
    DBox bounds;
    for (const auto& triangle : mesh.triangles)
        for (const std::uint32_t corner : triangle) bounds.add(DVec3(mesh.positions[corner]));
    // A cube, since a mesh may be flat and the engine judges its edges by their angles.
    ReferenceBox box = box_round(bounds);
    box.extent = glm::dvec3(std::max({box.extent.x, box.extent.y, box.extent.z}));
    const auto collider = engine::cook_mesh({.positions = within(box, mesh.positions), .triangles = mesh.triangles});
    if (!collider) return not_cooked("the triangles", collider.error());
    return CookedCollider{.collider = *collider, .box = box};
}

}  // namespace

std::string cache_key(const Geometry& geometry, const CollisionLimits& limits) {
    static const std::string cooker = concat(engine_name(), "\n", engine::cook_settings(), "\n", format_version, "\n");
    const std::vector<Hull>& hulls = geometry.convex->hulls;
    const ByteView positions = geometry.mesh ? bytes_of(geometry.mesh->positions) : ByteView();
    const ByteView triangles = geometry.mesh ? bytes_of(geometry.mesh->triangles) : ByteView();

    // With the limits in the key, an entry proves that its source passed the same check, so a hit can skip it.
    // With every length in it, no two sources give the same run of bytes.
    Bytes outline;
    append_little(outline, std::array<std::uint64_t, 7>{limits.triangles, limits.hulls, limits.hull_vertices,
                                                        static_cast<std::uint64_t>(geometry.convex->analytic),
                                                        hulls.size(), positions.size(), triangles.size()});
    for (const Hull& hull : hulls) {
        append_little<std::uint64_t>(outline, hull.size());
        append(outline, bytes_of(hull));
    }
    return sha256_of_joined({bytes_of(cooker), outline, positions, triangles});
}

std::uint64_t bytes_to_cook(const Geometry& geometry) {
    if (geometry.mesh)
        return engine::bytes_to_cook(0, geometry.mesh->triangles.size()) +
               2 * bytes_of(geometry.mesh->positions).size();
    std::uint64_t vertices = 0;
    for (const Hull& hull : geometry.convex->hulls) vertices += hull.size();
    return engine::bytes_to_cook(vertices, 0);
}

Result<Cooked> cook(const Geometry& geometry, const CollisionLimits& limits, const CpuLimit& time_limit) {
    const CollisionSource source{.convex = *geometry.convex, .mesh = geometry.mesh ? *geometry.mesh : TriangleMesh{}};
    if (Findings faults = check_collision(source, limits); !faults.empty()) return refused_for(std::move(faults));

    Cooked cooked;
    const std::size_t colliders = geometry.mesh ? 1 : source.convex.hulls.size();
    for (std::size_t index = 0; index < colliders; ++index) {
        if (time_limit.passed()) return refused(timed_out(limits));
        auto collider = geometry.mesh ? cook_mesh(source.mesh) : cook_hull(source.convex.hulls[index], index);
        if (!collider) return std::unexpected(std::move(collider).error());
        cooked.push_back(*std::move(collider));
    }
    return cooked;
}

Finding timed_out(const CollisionLimits& limits) {
    return {.code = Code::collision_timeout,
            .message = concat("Preparing the shape took over ", counted(limits.milliseconds, "millisecond"), "."),
            .limit = figure(limits.milliseconds),
            .remedy = "Use simpler collision."};
}

Bytes save_cooked(const Cooked& cooked) {
    Bytes saved;
    for (const CookedCollider& collider : cooked) {
        const Bytes engine_bytes = engine::save(*collider.collider);
        append_little(saved, collider.box);
        append_little(saved, collider.solid);
        append_little<std::uint64_t>(saved, engine_bytes.size());
        append(saved, engine_bytes);
    }
    return saved;
}

std::optional<Cooked> load_cooked(ByteView saved) {
    Cooked cooked;
    ByteReader reader(saved);
    do {
        CookedCollider collider{.box = reader.little<ReferenceBox>(), .solid = reader.little<Solid>()};
        const ByteView engine_bytes = reader.take(reader.little<std::uint64_t>());
        if (reader.failed()) return std::nullopt;
        collider.collider = engine::load(engine_bytes);
        if (!collider.collider) return std::nullopt;
        cooked.push_back(std::move(collider));
    } while (reader.remaining() > 0);
    return cooked;
}

}  // namespace meshsmith::physics
