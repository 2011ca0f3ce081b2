#include "mesh/prim/collision.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/triangles.hpp"
#include "mesh/prim/sculpt.hpp"
#include "mesh/prim/sweep.hpp"

namespace meshsmith::prim {
namespace {

CollisionSource swept_source(const Parameters& given, const CollisionLimits& limits) {
    if (given == Parameters{})
        return {.convex = {.analytic = Analytic::box,
                           .hulls = {collision::corners_of({.low = Vec3(-0.5), .high = Vec3(0.5)})}}};
    const Parameters parameters = without_needless_splits(given, details.front());
    CollisionSource source{.convex = {.hulls = swept_hulls(parameters, limits)}};
    if (given == Parameters{.outline = Outline::half_circle, .path_kind = PathKind::circle})
        source.convex.analytic = Analytic::sphere;
    for (Face& face : sweep(parameters, details.front()))
        collision::append(source.mesh, {std::move(face.surface.positions), std::move(face.surface.triangles)});
    return source;
}

/// A map need not enclose anything, and simulators give a moving sculpt one hull.
CollisionSource sculpted_source(Surface surface, const CollisionLimits& limits) {
    return {.convex = {.hulls = {hull_round(surface.positions, limits)}},
            .mesh = {.positions = std::move(surface.positions), .triangles = std::move(surface.triangles)}};
}

void keep_within(TriangleMesh& mesh, std::uint64_t most, Findings& warnings) {
    if (mesh.triangles.size() <= most) return;
    warnings.push_back({.code = Code::collision_reduced,
                        .message = concat("The prim has ", counted(mesh.triangles.size(), "triangle"),
                                          ", so it collides as a simpler shape of at most ", grouped(most), "."),
                        .found = figure(mesh.triangles.size()),
                        .limit = figure(most),
                        .remedy = "Use less twist, fewer revolutions or no hollow."});
    mesh = collision::reduced(mesh, DVec3(1), most);
}

}  // namespace

Result<PrimCollision> collision_of(const Parameters& parameters, ByteView sculpt_map, const Policy& policy) {
    const CollisionLimits& limits = policy.collision;
    CollisionSource source;
    Findings warnings;
    if (parameters.stitching == Stitching::none) {
        source = swept_source(parameters, limits);
    } else {
        const Result<Picture> map = read_sculpt_map(sculpt_map, policy);
        if (!map) return std::unexpected(map.error());
        source = sculpted_source(sculpt(parameters, *map, 0, warnings), limits);
    }
    source.mesh = collision::clean(source.mesh);
    keep_within(source.mesh, limits.triangles, warnings);
    // Only limits that allow less than a box can fail this.
    if (Findings faults = check_collision(source, limits); !faults.empty())
        return std::unexpected(Verdict{.refusals = std::move(faults)});
    return PrimCollision{.source = std::make_shared<const CollisionSource>(std::move(source)),
                         .warnings = std::move(warnings)};
}

}  // namespace meshsmith::prim
