#include <algorithm>
#include <numbers>

#include <glm/ext/matrix_transform.hpp>
#include <glm/matrix.hpp>

#include "mesh/model/posing.hpp"
#include "mesh/rig/retarget/steps.hpp"

namespace meshsmith::rig {
namespace {

/// The bounds in the T-pose of the vertices that mostly follow `bone` or a joint under it.
DBox skin_bounds(const Model& model, const BoneMap& map, std::span<const DMat4> moves, Index bone) {
    std::vector<bool> follows;
    follows.reserve(map.targets.size());
    for (const Index target : map.targets) follows.push_back(hangs_from(target, bone));
    DBox box;
    for_each_surface(model, [&](const Surface& surface) {
        for (std::size_t vertex = 0; vertex < surface.positions.size(); ++vertex) {
            if (!follows[surface.influences[vertex].slots[0].joint]) continue;
            DVec3 position(0);
            for (const auto& [joint, weight] : surface.influences[vertex])
                position +=
                    transformed(moves[joint], DVec3(surface.positions[vertex]) + model.box.center) * double{weight};
            box.add(position);
        }
    });
    return box;
}

/// Puts a missing bone as far along the line between two others as Bento has it.
void place_between(JointPositions& positions, Index bone, Index below, Index above) {
    if (positions[bone]) return;
    const double along = (standard_position(bone).z - standard_position(below).z) /
                         (standard_position(above).z - standard_position(below).z);
    positions[bone] = glm::mix(*positions[below], *positions[above], along);
}

}  // namespace

BodyPlacement place_body(const Model& model, const SourceRig& rig, const BoneMap& map, std::span<const DMat4> moves,
                         const JointPositions& positions) {
    const BodyBones& bones = body_bones();
    const double stature = relative_stature(positions);

    // A garment has no soles or crown, so its skeleton says where they would be.
    double sole = std::numeric_limits<double>::max();
    for (const SideBones& side : bones.sides) {
        const double ankle = positions[side.ankle]->z;
        const double expected = standard_position(side.ankle).z * stature;
        const DBox foot = skin_bounds(model, map, moves, side.ankle);
        sole = std::min(sole, foot.low.z < ankle - expected / 4 ? foot.low.z : ankle - expected);
    }
    const DBox head = skin_bounds(model, map, moves, bones.head);
    const double head_joint = positions[bones.head]->z;
    const double expected = (avatar_height - standard_position(bones.head).z) * stature;
    const double crown = head.high.z > head_joint + expected / 4 ? head.high.z : head_joint + expected;

    // A file bound in centimetres may be shown in metres by its armature's scale.
    const double shown_scale = std::cbrt(std::abs(glm::determinant(rig.to_rest)));
    BodyPlacement placement{.shown_height = (crown - sole) * shown_scale};
    if (placement.shown_height < least_plausible_height || placement.shown_height > most_plausible_height)
        placement.scale = avatar_height / placement.shown_height;
    placement.move = glm::scale(DMat4(1), DVec3(placement.scale * shown_scale)) * translation({0, 0, -sole});
    placement.crown = placement.shown_height * placement.scale;
    return placement;
}

JointPositions placed_joints(JointPositions positions, const BodyPlacement& placement, const BoneMap& map) {
    positions = moved(std::move(positions), placement.move);
    const BodyBones& bones = body_bones();
    const double stature = relative_stature(positions);
    const bool is_foreign = map.convention != "bento";

    place_between(positions, bones.neck, positions[bones.chest] ? bones.chest : pelvis, bones.head);
    place_between(positions, bones.chest, positions[bones.torso] ? bones.torso : pelvis, bones.neck);
    place_between(positions, bones.torso, pelvis, bones.chest);
    // The viewer takes the head to end at the square root of two times the skull's offset.
    if (const DVec3 head = *positions[bones.head]; is_foreign && !positions[bones.skull])
        positions[bones.skull] = head + DVec3(0, 0, (placement.crown - head.z) / std::numbers::sqrt2);

    for (const SideBones& side : bones.sides) {
        if (!positions[side.collar]) {
            const DVec3 shoulder = *positions[side.shoulder];
            positions[side.collar] = DVec3(shoulder.x, (shoulder.y + positions[bones.chest]->y) / 2, shoulder.z);
        }
        if (!is_foreign) continue;
        // The viewer stands a body on mFoot, so that goes down to the sole.
        DVec3 foot = positions[side.foot].value_or(*positions[side.ankle] + bento()[side.foot].offset * stature);
        foot.z = standard_position(side.foot).z;
        positions[side.foot] = foot;
        if (!positions[side.toe]) positions[side.toe] = foot + bento()[side.toe].offset * stature;
    }
    return positions;
}

}  // namespace meshsmith::rig
