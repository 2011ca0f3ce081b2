#include "mesh/rig/retarget/retarget.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "mesh/model/posing.hpp"
#include "mesh/rig/proportions.hpp"
#include "mesh/rig/retarget/steps.hpp"

namespace meshsmith::rig {
namespace {

/// No part of a body is farther than this from its feet, in metres.
constexpr double farthest_reach = 1000;

bool is_within_reach(const DVec3& point) {
    return glm::length(point) < farthest_reach;
}

bool is_within_reach(const Model& model, const JointPositions& positions) {
    bool within = std::ranges::all_of(positions, [](const auto& at) { return !at || is_within_reach(*at); });
    for_each_surface(model, [&](const Surface& surface) {
        for (const Vec3& position : surface.positions) within = within && is_within_reach(DVec3(position));
    });
    return within;
}

/// Whether the refusals say only that the body is no humanoid, and not that its map is wrong.
bool is_another_creature(const Findings& refusals) {
    return std::ranges::all_of(refusals, [](const Finding& refusal) { return refusal.code == Code::not_humanoid; });
}

}  // namespace

RetargetReport retarget(Model& model, const JointMap& given, std::size_t most_influences, Verdict& verdict) {
    const SourceRig rig = source_rig(model);
    const std::size_t earlier_refusals = verdict.refusals.size();
    BoneMap map = map_joints(rig, *model.skin, given, verdict.refusals);
    if (verdict.refusals.size() > earlier_refusals) return {};
    Findings faults;
    const std::optional<DMat4> upright = confirm_humanoid(rig, map, faults);
    if (!upright && !(is_another_creature(faults) && is_complete(rig, map))) {
        verdict.refusals.append_range(faults);
        return {};
    }

    const StickFigure figure(rig, map);
    if (upright) {
        fold_joints(rig, figure, map, verdict.refusals);
    } else {
        fold_into_ancestors(rig, map);
    }
    if (verdict.refusals.size() > earlier_refusals) return {};
    const TPose t = upright ? t_pose(rig, map, *upright) : creature_pose(rig, map);
    RetargetChanges changes{.rig = rig, .map = map, .pose = t};
    changes.loose_vertices = bind_loose_vertices(model, rig, map, figure);
    for (Proxy& proxy : std::exchange(model.proxies, {})) changes.dropped_proxies.push_back(std::move(proxy.where));

    std::vector<DMat4> moves;
    moves.reserve(map.targets.size());
    for (const Index bone : map.targets) moves.push_back(t.moves[bone]);
    changes.placement = upright ? place_body(model, rig, map, moves, t.positions) : place_creature(model, rig, t);
    // The box moves to the origin in the same step, so that a body bound far from it keeps its precision.
    for (DMat4& move : moves) move = changes.placement.move * move * translation(model.box.center);
    model.box.center = DVec3(0);
    pose(model, moves);

    const JointPositions positions =
        upright ? placed_joints(t.positions, changes.placement, map) : creature_joints(t.positions, changes.placement);
    if (!(changes.placement.crown > 0) || !is_within_reach(model, positions)) {
        report(verdict.refusals,
               with_remedy({.code = Code::not_humanoid,
                            .message = "At the size of an avatar, some joints or vertices are nowhere near the body.",
                            .limit = farthest_reach},
                           Remedy("Bind the mesh to its skeleton again, or use ", Fix{"rig", "static"}, ".")));
        return {};
    }
    changes.trimmed = move_weights(model, map, most_influences);
    set_box(model, bounds_of(model));
    model.skin = bento_skin(with_spine_locked(positions));
    return report_of(changes, verdict.warnings);
}

}  // namespace meshsmith::rig
