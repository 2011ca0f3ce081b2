#include "mesh/collision/build_state.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/collision/triangles.hpp"
#include "mesh/collision/weight.hpp"

namespace meshsmith::collision {

TriangleMesh in_unit_box(const BuildState& state, TriangleMesh mesh) {
    const float reach = state.overhang == Overhang::pressed_in ? 0.5F : farthest_point / 2;
    for (Vec3& position : mesh.positions) position = glm::clamp(position / Vec3(state.box.extent), -reach, reach);
    return mesh;
}

Budget budget_within(const BuildState& state, std::size_t room) {
    const std::size_t asked =
        state.options.max_hulls ? static_cast<std::size_t>(*state.options.max_hulls) : default_hull_budget;
    // Where triangles keep the doorways open, the hulls need not.
    const bool are_static = state.result.source.mesh.triangles.empty();
    Budget budget{.hulls = std::min(asked, room),
                  .hulls_for_openings = are_static && !state.options.max_hulls ? room : 0,
                  .hull_vertices = state.limits.hull_vertices};
    if (are_static && state.options.max_land_impact)
        budget.hulls_and_vertices =
            static_cast<std::size_t>((*state.options.max_land_impact + 0.49) / weight_of_a_hull_or_vertex);
    return budget;
}

void add_decomposition(BuildState& state, TriangleMesh mesh, const Budget& budget) {
    const std::optional<Decomposition> found = decompose(std::move(mesh), state.frame, budget, state.deadline);
    if (!found) return;
    state.result.source.convex.hulls.append_range(found->hulls);
    if (found->closed_openings.empty() || !state.result.source.mesh.triangles.empty()) return;

    std::vector<std::string> places;
    for (const Vec3& opening : found->closed_openings) {
        const DVec3 at = glm::round((DVec3(opening) * state.box.extent + state.box.center) * 100.0) / 100.0 + 0.0;
        places.push_back(concat("(", rounded(at.x), ", ", rounded(at.y), ", ", rounded(at.z), ")"));
    }
    const bool capped = state.options.max_hulls || state.options.max_land_impact;
    report(state.result.warnings,
           with_remedy({.code = Code::opening_closed,
                        .message = concat("With ", counted(found->hulls.size(), "hull"), ", the collision closes ",
                                          counted(places.size(), "opening"), " that an avatar would fit through."),
                        .where = concat(listed(places), " in region axes"),
                        .found = figure(places.size())},
                       capped ? Remedy("Raise or leave out ", Fix{"maxHulls"}, " and ", Fix{"maxLandImpact"},
                                       ", or use ", Fix{"collision", "mesh"}, ".")
                              : Remedy("Use ", Fix{"collision", "mesh"}, ", or add a collision proxy to the model.")));
}

void keep_triangles(BuildState& state, const TriangleMesh& mesh, const std::string& where) {
    std::size_t slivers = 0;
    state.result.source.mesh = clean(mesh, &slivers);
    if (slivers > 0)
        report(state.result.warnings,
               {.code = Code::collision_repaired,
                .message = concat("The collision leaves out ", counted(slivers, "triangle"), " with almost no area."),
                .where = where,
                .found = figure(slivers)});
    const std::size_t found = state.result.source.mesh.triangles.size();
    if (found <= state.limits.triangles) return;
    state.result.source.mesh = reduced(state.result.source.mesh, state.scale, state.limits.triangles);
    report_reduced(state,
                   concat("The collision was simplified from ", counted(found, "triangle"), " to ",
                          grouped(state.result.source.mesh.triangles.size())),
                   where, found, state.limits.triangles);
}

void report_reduced(BuildState& state, std::string_view what, std::string where, std::size_t found, std::size_t limit) {
    report(state.result.warnings, over_limit(Code::collision_reduced, what, found, limit, std::move(where),
                                             "To choose what is kept, give the model a simpler collision proxy."));
}

}  // namespace meshsmith::collision
