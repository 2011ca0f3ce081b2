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

TriangleMesh drawn_mesh(const Model& model) {
    TriangleMesh mesh;
    for (const Surface* surface : authored_surfaces(model, 0))
        append(mesh, {.positions = surface->positions, .triangles = surface->triangles});
    return mesh;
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

void derive(BuildState& state, const Model& model) {
    TriangleMesh mesh = in_unit_box(state, drawn_mesh(model));
    state.frame = frame_for(bounds_of(mesh.positions), state.scale);
    switch (state.options.collision) {
        case Collision::box:
            state.result.source.convex = {.analytic = Analytic::box, .hulls = {box_hull(state.frame)}};
            break;
        case Collision::hull: state.result.source.convex.hulls = {light_hull(state, mesh.positions)}; break;
        case Collision::mesh: keep_triangles(state, mesh, ""); [[fallthrough]];
        case Collision::automatic:
        case Collision::hulls:
            add_decomposition(state, std::move(mesh), budget_within(state, state.limits.hulls));
            break;
        case Collision::none: break;
    }
}

void report_thin_triangle_shape(BuildState& state) {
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
                                       const CollisionLimits& limits, Overhang overhang) {
    if (model.proxies.empty() && options.collision == Collision::none) return CollisionResult{};
    if (auto too_large = check_memory(model, options, limits)) return refused(std::move(*too_large));
    BuildState state{.options = options,
                     .limits = workable(limits),
                     .box = model.box,
                     .overhang = overhang,
                     .scale = scale,
                     .deadline = Deadline(limits.milliseconds)};
    if (model.proxies.empty()) {
        derive(state, model);
    } else {
        use_proxies(state, model.proxies);
    }
    if (state.deadline.passed())
        return refused(with_remedy(
            {.code = Code::collision_timeout,
             .message = concat("Preparing the collision took over ", grouped(limits.milliseconds), " ms."),
             .limit = figure(limits.milliseconds)},
            state.result.authored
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
    if (model.proxies.empty() && decomposes) triangles = triangle_count(authored_surfaces(model, 0));
    const std::uint64_t bytes = bytes_to_decompose(triangles);
    if (triangles == 0 || bytes <= limits.bytes) return std::nullopt;
    const std::string fact = concat("Preparing collision from ", counted(triangles, "triangle"), " can take ",
                                    counted(bytes, "byte"), " of memory");
    return with_remedy(over_limit(Code::collision_too_large, fact, bytes, limits.bytes, "", ""),
                       model.proxies.empty()
                           ? Remedy("Add a simple collision proxy to the model, or use ", Fix{"collision", "hull"}, ".")
                           : Remedy("Give the collision proxies fewer triangles."));
}

}  // namespace meshsmith::collision
