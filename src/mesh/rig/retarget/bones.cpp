#include "mesh/rig/retarget/bones.hpp"

#include "base/text.hpp"

namespace meshsmith::rig {
namespace {

Index named(std::string_view name, std::string_view side = "") {
    return find_joint(concat(name, side)).value_or(no_index);
}

SideBones bones_of(Side side, std::string_view suffix) {
    const auto finger = [&](std::string_view name) {
        const auto joint = [&](int number) { return named(concat("mHand", name, number), suffix); };
        return FingerBones{joint(1), joint(2), joint(3)};
    };
    return {.side = side,
            .eye = named("mEye", suffix),
            .collar = named("mCollar", suffix),
            .shoulder = named("mShoulder", suffix),
            .elbow = named("mElbow", suffix),
            .wrist = named("mWrist", suffix),
            .hip = named("mHip", suffix),
            .knee = named("mKnee", suffix),
            .ankle = named("mAnkle", suffix),
            .foot = named("mFoot", suffix),
            .toe = named("mToe", suffix),
            .fingers = {finger("Thumb"), finger("Index"), finger("Middle"), finger("Ring"), finger("Pinky")}};
}

}  // namespace

const BodyBones& body_bones() {
    static const BodyBones bones{.torso = named("mTorso"),
                                 .chest = named("mChest"),
                                 .neck = named("mNeck"),
                                 .head = named("mHead"),
                                 .skull = named("mSkull"),
                                 .jaw = named("mFaceJaw"),
                                 .sides = {bones_of(Side::left, "Left"), bones_of(Side::right, "Right")}};
    return bones;
}

std::vector<Index> needed_bones() {
    std::vector<Index> bones{pelvis, body_bones().head};
    for (const SideBones& side : body_bones().sides)
        bones.insert(bones.end(), {side.shoulder, side.elbow, side.wrist, side.hip, side.knee, side.ankle});
    return bones;
}

bool hangs_from(Index joint, Index bone) {
    while (joint != no_index && joint != bone) joint = bento()[joint].parent;
    return joint == bone;
}

}  // namespace meshsmith::rig
