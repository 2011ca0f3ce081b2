#include "mesh/rig/retarget/retarget.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "mesh/model/posing.hpp"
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

}  // namespace

RetargetReport retarget(Model& model, const JointMap& given, std::size_t most_influences, Verdict& verdict) {
    const SourceRig rig = source_rig(model);
    const std::size_t earlier_refusals = verdict.refusals.size();
    BoneMap map = map_joints(rig, *model.skin, given, verdict.refusals);
    if (verdict.refusals.size() > earlier_refusals) return {};
    const std::optional<DMat4> upright = confirm_humanoid(rig, map, verdict.refusals);
    if (!upright) return {};

    const StickFigure figure(rig, map);
    fold_joints(rig, figure, map, verdict.refusals);
    if (verdict.refusals.size() > earlier_refusals) return {};
    const TPose t = t_pose(rig, map, *upright);
    RetargetChanges changes{.rig = rig, .map = map, .pose = t};
    changes.loose_vertices = bind_loose_vertices(model, rig, map, figure);
    for (Proxy& proxy : std::exchange(model.proxies, {})) changes.dropped_proxies.push_back(std::move(proxy.where));

    std::vector<DMat4> moves;
    moves.reserve(map.targets.size());
    for (const Index bone : map.targets) moves.push_back(t.moves[bone]);
    changes.placement = place_body(model, rig, map, moves, t.positions);
    // The box moves to the origin in the same step, so that a body bound far from it keeps its precision.
    for (DMat4& move : moves) move = changes.placement.move * move * translation(model.box.center);
    model.box.center = DVec3(0);
    pose(model, moves);

    const JointPositions positions = placed_joints(t.positions, changes.placement, map);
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
    model.skin = bento_skin(positions);
    return report_of(changes, verdict.warnings);
}

}  // namespace meshsmith::rig
