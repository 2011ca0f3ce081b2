// The figures are those of avatar_skeleton.xml and avatar_lad.xml in the Firestorm viewer 7.2.5, by
// Linden Research, Inc. and the Firestorm project. Offsets are their `pos`, which places rigged meshes,
// not `pivot`. The eight HUD points exist only on the wearer's own screen, and are left out.
#include <algorithm>

#include "base/text.hpp"
#include "mesh/rig/skeleton.hpp"

namespace meshsmith::rig {
namespace {

struct Bone {
    std::string_view name;
    std::string_view parent;
    DVec3 offset;
    std::string_view alias;
};

struct Leaf {
    std::string_view name;
    std::string_view parent;
    DVec3 offset;
    DVec3 degrees{0};
    DVec3 scale{1};
};

constexpr auto bones = std::to_array<Bone>({
    {"mPelvis", "", {0, 0, 1.067}, "hip"},
    {"mSpine1", "mPelvis", {0, 0, 0.084}},
    {"mSpine2", "mSpine1", {0, 0, -0.084}},
    {"mTorso", "mSpine2", {0, 0, 0.084}, "abdomen"},
    {"mSpine3", "mTorso", {-0.015, 0, 0.205}},
    {"mSpine4", "mSpine3", {0.015, 0, -0.205}},
    {"mChest", "mSpine4", {-0.015, 0, 0.205}, "chest"},
    {"mNeck", "mChest", {-0.01, 0, 0.251}, "neck"},
    {"mHead", "mNeck", {0, 0, 0.076}, "head"},
    {"mSkull", "mHead", {0, 0, 0.079}, "figureHair"},
    {"mEyeRight", "mHead", {0.098, -0.036, 0.079}},
    {"mEyeLeft", "mHead", {0.098, 0.036, 0.079}},
    {"mFaceRoot", "mHead", {0.025, 0, 0.045}},
    {"mFaceEyeAltRight", "mFaceRoot", {0.073, -0.036, 0.034}},
    {"mFaceEyeAltLeft", "mFaceRoot", {0.073, 0.036, 0.034}},
    {"mFaceForeheadLeft", "mFaceRoot", {0.061, 0.035, 0.083}},
    {"mFaceForeheadRight", "mFaceRoot", {0.061, -0.035, 0.083}},
    {"mFaceEyebrowOuterLeft", "mFaceRoot", {0.064, 0.051, 0.048}},
    {"mFaceEyebrowCenterLeft", "mFaceRoot", {0.07, 0.043, 0.056}},
    {"mFaceEyebrowInnerLeft", "mFaceRoot", {0.075, 0.022, 0.051}},
    {"mFaceEyebrowOuterRight", "mFaceRoot", {0.064, -0.051, 0.048}},
    {"mFaceEyebrowCenterRight", "mFaceRoot", {0.07, -0.043, 0.056}},
    {"mFaceEyebrowInnerRight", "mFaceRoot", {0.075, -0.022, 0.051}},
    {"mFaceEyeLidUpperLeft", "mFaceRoot", {0.073, 0.036, 0.034}},
    {"mFaceEyeLidLowerLeft", "mFaceRoot", {0.073, 0.036, 0.034}},
    {"mFaceEyeLidUpperRight", "mFaceRoot", {0.073, -0.036, 0.034}},
    {"mFaceEyeLidLowerRight", "mFaceRoot", {0.073, -0.036, 0.034}},
    {"mFaceEar1Left", "mFaceRoot", {0, 0.08, 0.002}},
    {"mFaceEar2Left", "mFaceEar1Left", {-0.019, 0.018, 0.025}},
    {"mFaceEar1Right", "mFaceRoot", {0, -0.08, 0.002}},
    {"mFaceEar2Right", "mFaceEar1Right", {-0.019, -0.018, 0.025}},
    {"mFaceNoseLeft", "mFaceRoot", {0.086, 0.015, -0.004}},
    {"mFaceNoseCenter", "mFaceRoot", {0.102, 0, 0}},
    {"mFaceNoseRight", "mFaceRoot", {0.086, -0.015, -0.004}},
    {"mFaceCheekLowerLeft", "mFaceRoot", {0.05, 0.034, -0.031}},
    {"mFaceCheekUpperLeft", "mFaceRoot", {0.07, 0.034, -0.005}},
    {"mFaceCheekLowerRight", "mFaceRoot", {0.05, -0.034, -0.031}},
    {"mFaceCheekUpperRight", "mFaceRoot", {0.07, -0.034, -0.005}},
    {"mFaceJaw", "mFaceRoot", {-0.001, 0, -0.015}},
    {"mFaceChin", "mFaceJaw", {0.074, 0, -0.054}},
    {"mFaceTeethLower", "mFaceJaw", {0.021, 0, -0.039}},
    {"mFaceLipLowerLeft", "mFaceTeethLower", {0.045, 0, 0}},
    {"mFaceLipLowerRight", "mFaceTeethLower", {0.045, 0, 0}},
    {"mFaceLipLowerCenter", "mFaceTeethLower", {0.045, 0, 0}},
    {"mFaceTongueBase", "mFaceTeethLower", {0.039, 0, 0.005}},
    {"mFaceTongueTip", "mFaceTongueBase", {0.022, 0, 0.007}},
    {"mFaceJawShaper", "mFaceRoot", {0, 0, 0}},
    {"mFaceForeheadCenter", "mFaceRoot", {0.069, 0, 0.065}},
    {"mFaceNoseBase", "mFaceRoot", {0.094, 0, -0.016}},
    {"mFaceTeethUpper", "mFaceRoot", {0.02, 0, -0.03}},
    {"mFaceLipUpperLeft", "mFaceTeethUpper", {0.045, 0, -0.003}},
    {"mFaceLipUpperRight", "mFaceTeethUpper", {0.045, 0, -0.003}},
    {"mFaceLipCornerLeft", "mFaceTeethUpper", {0.028, -0.019, -0.01}},
    {"mFaceLipCornerRight", "mFaceTeethUpper", {0.028, 0.019, -0.01}},
    {"mFaceLipUpperCenter", "mFaceTeethUpper", {0.045, 0, -0.003}},
    {"mFaceEyecornerInnerLeft", "mFaceRoot", {0.075, 0.017, 0.032}},
    {"mFaceEyecornerInnerRight", "mFaceRoot", {0.075, -0.017, 0.032}},
    {"mFaceNoseBridge", "mFaceRoot", {0.091, 0, 0.02}},
    {"mCollarLeft", "mChest", {-0.021, 0.085, 0.165}, "lCollar"},
    {"mShoulderLeft", "mCollarLeft", {0, 0.079, 0}, "lShldr"},
    {"mElbowLeft", "mShoulderLeft", {0, 0.248, 0}, "lForeArm"},
    {"mWristLeft", "mElbowLeft", {0, 0.205, 0}, "lHand"},
    {"mHandMiddle1Left", "mWristLeft", {0.013, 0.101, 0.015}},
    {"mHandMiddle2Left", "mHandMiddle1Left", {-0.001, 0.04, -0.006}},
    {"mHandMiddle3Left", "mHandMiddle2Left", {-0.001, 0.049, -0.008}},
    {"mHandIndex1Left", "mWristLeft", {0.038, 0.097, 0.015}},
    {"mHandIndex2Left", "mHandIndex1Left", {0.017, 0.036, -0.006}},
    {"mHandIndex3Left", "mHandIndex2Left", {0.014, 0.032, -0.006}},
    {"mHandRing1Left", "mWristLeft", {-0.01, 0.099, 0.009}},
    {"mHandRing2Left", "mHandRing1Left", {-0.013, 0.038, -0.008}},
    {"mHandRing3Left", "mHandRing2Left", {-0.013, 0.04, -0.009}},
    {"mHandPinky1Left", "mWristLeft", {-0.031, 0.095, 0.003}},
    {"mHandPinky2Left", "mHandPinky1Left", {-0.024, 0.025, -0.006}},
    {"mHandPinky3Left", "mHandPinky2Left", {-0.015, 0.018, -0.004}},
    {"mHandThumb1Left", "mWristLeft", {0.031, 0.026, 0.004}},
    {"mHandThumb2Left", "mHandThumb1Left", {0.028, 0.032, -0.001}},
    {"mHandThumb3Left", "mHandThumb2Left", {0.023, 0.031, -0.001}},
    {"mCollarRight", "mChest", {-0.021, -0.085, 0.165}, "rCollar"},
    {"mShoulderRight", "mCollarRight", {0, -0.079, 0}, "rShldr"},
    {"mElbowRight", "mShoulderRight", {0, -0.248, 0}, "rForeArm"},
    {"mWristRight", "mElbowRight", {0, -0.205, 0}, "rHand"},
    {"mHandMiddle1Right", "mWristRight", {0.013, -0.101, 0.015}},
    {"mHandMiddle2Right", "mHandMiddle1Right", {-0.001, -0.04, -0.006}},
    {"mHandMiddle3Right", "mHandMiddle2Right", {-0.001, -0.049, -0.008}},
    {"mHandIndex1Right", "mWristRight", {0.038, -0.097, 0.015}},
    {"mHandIndex2Right", "mHandIndex1Right", {0.017, -0.036, -0.006}},
    {"mHandIndex3Right", "mHandIndex2Right", {0.014, -0.032, -0.006}},
    {"mHandRing1Right", "mWristRight", {-0.01, -0.099, 0.009}},
    {"mHandRing2Right", "mHandRing1Right", {-0.013, -0.038, -0.008}},
    {"mHandRing3Right", "mHandRing2Right", {-0.013, -0.04, -0.009}},
    {"mHandPinky1Right", "mWristRight", {-0.031, -0.095, 0.003}},
    {"mHandPinky2Right", "mHandPinky1Right", {-0.024, -0.025, -0.006}},
    {"mHandPinky3Right", "mHandPinky2Right", {-0.015, -0.018, -0.004}},
    {"mHandThumb1Right", "mWristRight", {0.031, -0.026, 0.004}},
    {"mHandThumb2Right", "mHandThumb1Right", {0.028, -0.032, -0.001}},
    {"mHandThumb3Right", "mHandThumb2Right", {0.023, -0.031, -0.001}},
    {"mWingsRoot", "mChest", {-0.014, 0, 0}},
    {"mWing1Left", "mWingsRoot", {-0.099, 0.105, 0.181}},
    {"mWing2Left", "mWing1Left", {-0.168, 0.169, 0.067}},
    {"mWing3Left", "mWing2Left", {-0.181, 0.183, 0}},
    {"mWing4Left", "mWing3Left", {-0.171, 0.173, 0}},
    {"mWing4FanLeft", "mWing3Left", {-0.171, 0.173, 0}},
    {"mWing1Right", "mWingsRoot", {-0.099, -0.105, 0.181}},
    {"mWing2Right", "mWing1Right", {-0.168, -0.169, 0.067}},
    {"mWing3Right", "mWing2Right", {-0.181, -0.183, 0}},
    {"mWing4Right", "mWing3Right", {-0.171, -0.173, 0}},
    {"mWing4FanRight", "mWing3Right", {-0.171, -0.173, 0}},
    {"mHipRight", "mPelvis", {0.034, -0.129, -0.041}, "rThigh"},
    {"mKneeRight", "mHipRight", {-0.001, 0.049, -0.491}, "rShin"},
    {"mAnkleRight", "mKneeRight", {-0.029, 0, -0.468}, "rFoot"},
    {"mFootRight", "mAnkleRight", {0.112, 0, -0.061}},
    {"mToeRight", "mFootRight", {0.109, 0, 0}},
    {"mHipLeft", "mPelvis", {0.034, 0.127, -0.041}, "lThigh"},
    {"mKneeLeft", "mHipLeft", {-0.001, -0.046, -0.491}, "lShin"},
    {"mAnkleLeft", "mKneeLeft", {-0.029, 0.001, -0.468}, "lFoot"},
    {"mFootLeft", "mAnkleLeft", {0.112, 0, -0.061}},
    {"mToeLeft", "mFootLeft", {0.109, 0, 0}},
    {"mTail1", "mPelvis", {-0.116, 0, 0.047}},
    {"mTail2", "mTail1", {-0.197, 0, 0}},
    {"mTail3", "mTail2", {-0.168, 0, 0}},
    {"mTail4", "mTail3", {-0.142, 0, 0}},
    {"mTail5", "mTail4", {-0.112, 0, 0}},
    {"mTail6", "mTail5", {-0.094, 0, 0}},
    {"mGroin", "mPelvis", {0.064, 0, -0.097}},
    {"mHindLimbsRoot", "mPelvis", {-0.2, 0, 0.084}},
    {"mHindLimb1Left", "mHindLimbsRoot", {-0.204, 0.129, -0.125}},
    {"mHindLimb2Left", "mHindLimb1Left", {0.002, -0.046, -0.491}},
    {"mHindLimb3Left", "mHindLimb2Left", {-0.03, -0.003, -0.468}},
    {"mHindLimb4Left", "mHindLimb3Left", {0.112, 0, -0.061}},
    {"mHindLimb1Right", "mHindLimbsRoot", {-0.204, -0.129, -0.125}},
    {"mHindLimb2Right", "mHindLimb1Right", {0.002, 0.046, -0.491}},
    {"mHindLimb3Right", "mHindLimb2Right", {-0.03, 0.003, -0.468}},
    {"mHindLimb4Right", "mHindLimb3Right", {0.112, 0, -0.061}},
});

constexpr auto volumes = std::to_array<Leaf>({
    {"PELVIS", "mPelvis", {-0.01, 0, -0.02}, {0, 8, 0}, {0.12, 0.16, 0.17}},
    {"BUTT", "mPelvis", {-0.06, 0, -0.1}, {0, 0, 0}, {0.1, 0.1, 0.1}},
    {"BELLY", "mTorso", {0.028, 0, 0.04}, {0, 8, 0}, {0.09, 0.13, 0.15}},
    {"LEFT_HANDLE", "mTorso", {0, 0.1, 0.058}, {0, 0, 0}, {0.05, 0.05, 0.05}},
    {"RIGHT_HANDLE", "mTorso", {0, -0.1, 0.058}, {0, 0, 0}, {0.05, 0.05, 0.05}},
    {"LOWER_BACK", "mTorso", {0, 0, 0.023}, {0, 0, 0}, {0.09, 0.13, 0.15}},
    {"CHEST", "mChest", {0.028, 0, 0.07}, {0, -10, 0}, {0.11, 0.15, 0.2}},
    {"LEFT_PEC", "mChest", {0.119, 0.082, 0.042}, {0, 4.29, 0}, {0.05, 0.05, 0.05}},
    {"RIGHT_PEC", "mChest", {0.119, -0.082, 0.042}, {0, 4.29, 0}, {0.05, 0.05, 0.05}},
    {"UPPER_BACK", "mChest", {0, 0, 0.017}, {0, 0, 0}, {0.09, 0.13, 0.15}},
    {"NECK", "mNeck", {0, 0, 0.02}, {0, 0, 0}, {0.05, 0.06, 0.08}},
    {"HEAD", "mHead", {0.02, 0, 0.07}, {0, 0, 0}, {0.11, 0.09, 0.12}},
    {"L_CLAVICLE", "mCollarLeft", {0.02, 0, 0.02}, {0, 0, 0}, {0.07, 0.14, 0.05}},
    {"L_UPPER_ARM", "mShoulderLeft", {0, 0.12, 0.01}, {-5, 0, 0}, {0.05, 0.17, 0.05}},
    {"L_LOWER_ARM", "mElbowLeft", {0, 0.1, 0}, {-3, 0, 0}, {0.04, 0.14, 0.04}},
    {"L_HAND", "mWristLeft", {0.01, 0.05, 0}, {-3, 0, -10}, {0.05, 0.08, 0.03}},
    {"R_CLAVICLE", "mCollarRight", {0.02, 0, 0.02}, {0, 0, 0}, {0.07, 0.14, 0.05}},
    {"R_UPPER_ARM", "mShoulderRight", {0, -0.12, 0.01}, {5, 0, 0}, {0.05, 0.17, 0.05}},
    {"R_LOWER_ARM", "mElbowRight", {0, -0.1, 0}, {3, 0, 0}, {0.04, 0.14, 0.04}},
    {"R_HAND", "mWristRight", {0.01, -0.05, 0}, {3, 0, 10}, {0.05, 0.08, 0.03}},
    {"R_UPPER_LEG", "mHipRight", {-0.02, 0.05, -0.22}, {0, 0, 0}, {0.09, 0.09, 0.32}},
    {"R_LOWER_LEG", "mKneeRight", {-0.02, 0, -0.2}, {0, 0, 0}, {0.06, 0.06, 0.25}},
    {"R_FOOT", "mAnkleRight", {0.077, 0, -0.041}, {0, 10, 0}, {0.13, 0.05, 0.05}},
    {"L_UPPER_LEG", "mHipLeft", {-0.02, -0.05, -0.22}, {0, 0, 0}, {0.09, 0.09, 0.32}},
    {"L_LOWER_LEG", "mKneeLeft", {-0.02, 0, -0.2}, {0, 0, 0}, {0.06, 0.06, 0.25}},
    {"L_FOOT", "mAnkleLeft", {0.077, 0, -0.041}, {0, 10, 0}, {0.13, 0.05, 0.05}},
});

// "Avatar Center" hangs from the avatar's root, which is at the pelvis.
constexpr auto attachment_points = std::to_array<Leaf>({
    {"Chest", "mChest", {0.15, 0, -0.1}, {0, 90, 90}},
    {"Skull", "mHead", {0, 0, 0.15}, {0, 0, 90}},
    {"Left Shoulder", "mCollarLeft", {0, 0, 0.08}},
    {"Right Shoulder", "mCollarRight", {0, 0, 0.08}},
    {"Left Hand", "mWristLeft", {0, 0.08, -0.02}},
    {"Right Hand", "mWristRight", {0, -0.08, -0.02}},
    {"Left Foot", "mFootLeft", {0, 0, 0}},
    {"Right Foot", "mFootRight", {0, 0, 0}},
    {"Spine", "mChest", {-0.15, 0, -0.1}, {0, -90, 90}},
    {"Pelvis", "mPelvis", {0, 0, -0.15}},
    {"Mouth", "mHead", {0.12, 0, 0.001}},
    {"Chin", "mHead", {0.12, 0, -0.04}},
    {"Left Ear", "mHead", {0.015, 0.08, 0.017}},
    {"Right Ear", "mHead", {0.015, -0.08, 0.017}},
    {"Left Eyeball", "mEyeLeft", {0, 0, 0}},
    {"Right Eyeball", "mEyeRight", {0, 0, 0}},
    {"Nose", "mHead", {0.1, 0, 0.05}},
    {"R Upper Arm", "mShoulderRight", {0.01, -0.13, 0.01}},
    {"R Forearm", "mElbowRight", {0, -0.12, 0}},
    {"L Upper Arm", "mShoulderLeft", {0.01, 0.15, -0.01}},
    {"L Forearm", "mElbowLeft", {0, 0.113, 0}},
    {"Right Hip", "mHipRight", {0, 0, 0}},
    {"R Upper Leg", "mHipRight", {-0.017, 0.041, -0.31}},
    {"R Lower Leg", "mKneeRight", {-0.044, -0.007, -0.262}},
    {"Left Hip", "mHipLeft", {0, 0, 0}},
    {"L Upper Leg", "mHipLeft", {-0.019, -0.034, -0.31}},
    {"L Lower Leg", "mKneeLeft", {-0.044, -0.007, -0.261}},
    {"Stomach", "mPelvis", {0.092, 0, 0.088}},
    {"Left Pec", "mTorso", {0.104, 0.082, 0.247}},
    {"Right Pec", "mTorso", {0.104, -0.082, 0.247}},
    {"Neck", "mNeck", {0, 0, 0}},
    {"Avatar Center", "", {0, 0, 1.067}},
    {"Left Ring Finger", "mHandRing1Left", {-0.006, 0.019, -0.002}},
    {"Right Ring Finger", "mHandRing1Right", {-0.006, -0.019, -0.002}},
    {"Tail Base", "mTail1", {0, 0, 0}},
    {"Tail Tip", "mTail6", {-0.025, 0, 0}},
    {"Left Wing", "mWing4Left", {0, 0, 0}},
    {"Right Wing", "mWing4Right", {0, 0, 0}},
    {"Jaw", "mFaceJaw", {0, 0, 0}},
    {"Alt Left Ear", "mFaceEar1Left", {0, 0, 0}},
    {"Alt Right Ear", "mFaceEar1Right", {0, 0, 0}},
    {"Alt Left Eye", "mFaceEyeAltLeft", {0, 0, 0}},
    {"Alt Right Eye", "mFaceEyeAltRight", {0, 0, 0}},
    {"Tongue", "mFaceTongueTip", {0, 0, 0}},
    {"Groin", "mGroin", {0, 0, 0}},
    {"Left Hind Foot", "mHindLimb4Left", {0, 0, 0}},
    {"Right Hind Foot", "mHindLimb4Right", {0, 0, 0}},
});

std::vector<BentoJoint> build() {
    std::vector<BentoJoint> joints;
    const auto add = [&](BentoJoint joint, std::string_view parent) -> BentoJoint& {
        joint.position = joint.offset;
        if (const auto above = std::ranges::find(joints, parent, &BentoJoint::name); above != joints.end()) {
            joint.parent = static_cast<Index>(above - joints.begin());
            joint.position += above->position;
        }
        return joints.emplace_back(std::move(joint));
    };
    const auto add_leaf = [&](const Leaf& leaf, Kind kind) -> BentoJoint& {
        return add(
            {.name = leaf.name, .kind = kind, .offset = leaf.offset, .degrees = leaf.degrees, .scale = leaf.scale},
            leaf.parent);
    };
    for (const Bone& bone : bones) {
        BentoJoint& joint = add({.name = bone.name, .kind = Kind::bone, .offset = bone.offset}, bone.parent);
        if (!bone.alias.empty()) joint.aliases.emplace_back(bone.alias);
        joint.aliases.push_back(concat("avatar_", bone.name));
    }
    for (const Leaf& volume : volumes) add_leaf(volume, Kind::volume);
    for (const Leaf& point : attachment_points) {
        BentoJoint& joint = add_leaf(point, Kind::attachment);
        if (point.name.contains(' ')) std::ranges::replace(joint.aliases.emplace_back(point.name), ' ', '_');
    }
    return joints;
}

}  // namespace

std::span<const BentoJoint> bento() {
    static const std::vector<BentoJoint> joints = build();
    return joints;
}

}  // namespace meshsmith::rig
