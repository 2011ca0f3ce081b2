#include <algorithm>

#include <glm/ext/matrix_transform.hpp>
#include <glm/matrix.hpp>

#include "mesh/model/posing.hpp"
#include "mesh/rig/fit.hpp"
#include "mesh/rig/proportions.hpp"
#include "mesh/rig/retarget/steps.hpp"

namespace meshsmith::rig {
namespace {

double shown_scale_of(const SourceRig& rig) {
    return std::cbrt(std::abs(glm::determinant(rig.to_rest)));
}

/// Left limbs say which way a creature faces. Without limbs, its head is in front and its tail behind.
int creature_turns(const JointPositions& positions) {
    DVec2 by_sides(0);
    DVec2 by_length(0);
    const DVec3 root = positions[pelvis].value_or(DVec3(0));
    for (Index bone = 0; bone < positions.size(); ++bone) {
        if (!positions[bone]) continue;
        const DVec2 offset(positions[bone].value() - root);
        const DVec3 standard = standard_position(bone);
        if (std::abs(standard.y) > 0.01) by_sides += glm::sign(standard.y) * DVec2(offset.y, -offset.x);
        if (hangs_from(body_bones().head, bone)) by_length += offset;
        if (bento()[bone].name.starts_with("mTail")) by_length -= offset;
    }
    const DVec2 forward = glm::length(by_sides) > 0.1 * glm::length(by_length) ? by_sides : by_length;
    return std::ranges::max({0, 1, 2, 3}, {},
                            [&](int turns) { return transformed(turned_by(turns), DVec3(forward, 0)).x; });
}

}  // namespace

bool is_complete(const SourceRig& rig, const BoneMap& map) {
    const auto is_given = [&](Index bone) {
        return bone != no_index && map.has(bone) && map.matches[bone].by == MappedBy::given;
    };
    if (std::ranges::all_of(needed_bones(), is_given)) return true;
    bool any_given = false;
    for (Index joint = 0; joint < rig.size(); ++joint) {
        any_given |= is_given(map.targets[joint]);
        if (rig[joint].weight > 0 && map.targets[joint] == no_index && !map.set_aside[joint]) return false;
    }
    return any_given;
}

void fold_into_ancestors(const SourceRig& rig, BoneMap& map) {
    for (Index joint = 0; joint < rig.size(); ++joint)
        if (map.targets[joint] == no_index)
            map.targets[joint] = rig[joint].parent == no_index ? pelvis : map.targets[rig[joint].parent];
}

TPose creature_pose(const SourceRig& rig, const BoneMap& map) {
    // The stored pose says which way is up. Its scale is applied with the placement.
    const DMat4 shown = glm::scale(DMat4(1), DVec3(1 / shown_scale_of(rig))) * rig.to_rest;
    JointPositions positions = moved(mapped_positions(rig, map), shown);
    const auto first = std::ranges::find_if(positions, [](const auto& position) { return position.has_value(); });
    const DVec3 root = first == positions.end() ? DVec3(0) : first->value();
    positions[pelvis] = root;
    const DMat4 facing = turned_by(creature_turns(positions)) * translation(-root);
    return {.moves = std::vector(bento().size(), facing * shown),
            .degrees = std::vector<double>(bento().size()),
            .positions = moved(std::move(positions), facing)};
}

BodyPlacement place_creature(const Model& model, const SourceRig& rig, const TPose& pose) {
    DBox box;
    for_each_surface(model, [&](const Surface& surface) {
        for (const Vec3& position : surface.positions)
            box.add(transformed(pose.moves[pelvis], DVec3(position) + model.box.center));
    });
    BodyPlacement placement{.shown_height = largest(box.extent()) * shown_scale_of(rig)};
    if (placement.shown_height < least_plausible_height || placement.shown_height > most_plausible_height)
        placement.scale = avatar_height / placement.shown_height;
    const double scale = placement.scale * shown_scale_of(rig);
    placement.move = glm::scale(DMat4(1), DVec3(scale)) * translation({0, 0, -box.low.z});
    placement.crown = box.extent().z * scale;
    return placement;
}

JointPositions creature_joints(JointPositions positions, const BodyPlacement& placement) {
    return with_gaps_filled(moved(std::move(positions), placement.move), 0);
}

}  // namespace meshsmith::rig
