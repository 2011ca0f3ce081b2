#include "mesh/collision/derive.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/collision/build_state.hpp"
#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/solid_hull.hpp"
#include "mesh/collision/triangles.hpp"
#include "mesh/collision/weight.hpp"

namespace meshsmith::collision {
namespace {

/// The high level of the surfaces that no proxy stands in for, unless the options give them no collision.
SurfaceRefs surfaces_to_derive_from(const Model& model, const Options& options) {
    SurfaceRefs surfaces;
    for (const LodGroup& group : model.groups)
        if (options.collision != Collision::none && (!group.has_proxy || model.proxies.empty()))
            surfaces.append_range(refs_to(group.levels.front()));
    return surfaces;
}

/// No hull can be simpler than a box, and a Second Life mesh holds no more than this.
CollisionLimits workable(CollisionLimits limits) {
    constexpr std::uint64_t most = 256;
    limits.hulls = std::clamp<std::uint64_t>(std::min(limits.hulls, limits.compound_children), 1, most);
    limits.hull_vertices = std::clamp<std::uint64_t>(limits.hull_vertices, box_vertices, most);
    return limits;
}

std::vector<Vec3> points_of(const CollisionSource& source) {
    std::vector<Vec3> points = source.mesh.positions;
    for (const Hull& hull : source.convex.hulls) points.append_range(hull);
    return points;
}

Hull light_hull(const BuildState& state, const std::vector<Vec3>& points) {
    return solid_hull(points, state.frame,
                      std::min<std::size_t>(max_bounding_hull_vertices, state.limits.hull_vertices));
}

void derive(BuildState& state, const Model& model, const SurfaceRefs& surfaces) {
    if (state.options.collision == Collision::automatic) {
        DrawnShape shape = drawn_shape(surfaces, model.materials);
        for (TriangleMesh* mesh : {&shape.solid, &shape.foliage}) *mesh = in_unit_box(state, std::move(*mesh));
        return add_hulls_by_purpose(state, std::move(shape));
    }
    TriangleMesh mesh = in_unit_box(state, mesh_of(surfaces));
    state.frame = frame_for(bounds_of(mesh.positions), state.scale);
    if (state.options.collision == Collision::box) {
        state.result.source.convex = {.analytic = Analytic::box, .hulls = {box_hull(state.frame)}};
    } else if (state.options.collision == Collision::hull) {
        state.result.source.convex.hulls = {light_hull(state, mesh.positions)};
    } else {
        if (state.options.collision == Collision::mesh) keep_triangles(state, mesh, "");
        add_decomposition(state, std::move(mesh), budget_within(state, state.limits.hulls));
    }
}

/// The collision of the surfaces that have no proxy, as further proxies, so that one set of limits holds for all.
std::vector<Proxy> derived_proxies(BuildState& state, const Model& model, const SurfaceRefs& surfaces) {
    const std::string where = "the objects without a proxy";
    if (state.options.collision == Collision::mesh)
        return {{.where = where, .kind = ProxyKind::triangles, .mesh = mesh_of(surfaces)}};
    const std::uint64_t most_hulls = state.limits.hulls;
    state.limits.hulls -= std::min<std::uint64_t>(model.proxies.size(), most_hulls / 2);
    derive(state, model, surfaces);
    state.limits.hulls = most_hulls;
    std::vector<Proxy> proxies;
    CollisionSource derived = std::exchange(state.result.source, {});
    for (Hull& hull : derived.convex.hulls) {
        for (Vec3& point : hull) point *= Vec3(state.box.extent);
        proxies.push_back({.where = where, .kind = ProxyKind::hull, .mesh = {.positions = std::move(hull)}});
    }
    return proxies;
}

void build(BuildState& state, const Model& model, const SurfaceRefs& surfaces) {
    state.result.derived = !surfaces.empty();
    if (model.proxies.empty()) return derive(state, model, surfaces);
    if (!surfaces.empty()) {
        std::vector<Proxy> proxies = derived_proxies(state, model, surfaces);
        proxies.append_range(model.proxies);
        return use_proxies(state, proxies);
    }
    if (state.options.collision != Collision::automatic && state.options.collision != Collision::none)
        report(state.result.warnings,
               {.code = Code::collision_from_file,
                .message = "Every object has its own collision, which is used in place of what --collision asks for.",
                .where = model.proxies.front().where,
                .remedy = "To have it derived, remove the file's proxies."});
    use_proxies(state, model.proxies);
}

void report_thin_triangle_shape(BuildState& state) {
    if (state.options.target != Target::second_life) return;
    constexpr double thinnest_hollow_shape = 0.5;
    const double thinnest = -largest(-state.scale);
    if (state.result.source.mesh.triangles.empty() || state.result.source.convex.hulls.size() < 2 ||
        thinnest >= thinnest_hollow_shape)
        return;
    report(
        state.result.warnings,
        with_remedy({.code = Code::thin_triangle_shape,
                     .message = concat(
                         "The model is ", rounded(thinnest), " m thick, and Second Life treats a triangle shape under ",
                         rounded(thinnest_hollow_shape), " m as one solid hull. Its openings close there."),
                     .found = thinnest,
                     .limit = thinnest_hollow_shape},
                    state.result.authored ? Remedy("Build the proxy of convex pieces, with names that start with UCX_.")
                                          : Remedy("Use ", Fix{"collision", "hulls"}, ".")));
}

}  // namespace

Result<CollisionResult> make_collision(const Model& model, const DVec3& scale, const Options& options,
                                       const CollisionLimits& limits, Overhang overhang, const PartContext& part) {
    const SurfaceRefs surfaces = surfaces_to_derive_from(model, options);
    if (model.proxies.empty() && surfaces.empty()) return CollisionResult{};
    if (auto too_large = check_memory(model, options, limits)) return refused(std::move(*too_large));
    BuildState state{.options = options,
                     .limits = workable(limits),
                     .box = model.box,
                     .overhang = overhang,
                     .scale = scale,
                     .part = part,
                     .work = WorkLimit(limits.milliseconds)};
    build(state, model, surfaces);
    if (state.work.passed())
        return refused(with_remedy(
            {.code = Code::collision_timeout,
             .message = concat("Preparing the collision takes over ", grouped(limits.milliseconds), " ms of work."),
             .limit = figure(limits.milliseconds)},
            !state.result.derived
                ? Remedy("Give the model simpler collision proxies.")
                : Remedy("Add a simple collision proxy to the model, or use ", Fix{"collision", "hull"}, ".")));

    // A viewer's own bounding hull is no heavier for being left as it is.
    const std::vector<Hull>& hulls = state.result.source.convex.hulls;
    const bool is_its_own =
        hulls.size() == 1 && (hulls[0].size() <= max_bounding_hull_vertices || overhang == Overhang::kept);
    state.result.bounding_hull = is_its_own ? hulls[0] : light_hull(state, points_of(state.result.source));
    report_thin_triangle_shape(state);
    return std::move(state.result);
}

std::optional<Finding> check_memory(const Model& model, const Options& options, const CollisionLimits& limits) {
    std::size_t triangles = 0;
    for (const Proxy& proxy : model.proxies) triangles += proxy.mesh.triangles.size();
    const bool decomposes = options.collision == Collision::automatic || options.collision == Collision::hulls ||
                            options.collision == Collision::mesh;
    const std::size_t drawn = decomposes ? triangle_count(surfaces_to_derive_from(model, options)) : 0;
    triangles += drawn;
    const std::uint64_t bytes = bytes_to_decompose(triangles);
    if (triangles == 0 || bytes <= limits.bytes) return std::nullopt;
    const std::string fact = concat("Preparing collision from ", counted(triangles, "triangle"), " can take ",
                                    counted(bytes, "byte"), " of memory");
    return with_remedy(over_limit(Code::collision_too_large, fact, bytes, limits.bytes, "", ""),
                       2 * drawn > triangles
                           ? Remedy("Add a simple collision proxy to the model, or use ", Fix{"collision", "hull"}, ".")
                           : Remedy("Give the collision proxies fewer triangles."));
}

}  // namespace meshsmith::collision
