#include "mesh/fitting/poses.hpp"

#include <glm/ext/matrix_transform.hpp>

#include "base/text.hpp"

namespace meshsmith::fitting {
namespace {

using JointTurns = decltype(TestPose::turns);

/// Adds the left side's turns, and their mirror image on the right, to those that are given for one side.
JointTurns on_both_sides(const JointTurns& left, JointTurns turns = {}) {
    for (const auto& [joint, turn] : left) {
        turns.try_emplace(concat(joint, "Left"), turn);
        turns.try_emplace(concat(joint, "Right"), -turn.x, turn.y, -turn.z);
    }
    return turns;
}

}  // namespace

std::vector<TestPose> test_poses() {
    const JointTurns arms_down{{"mShoulder", {-72, 0, 0}}, {"mElbow", {0, 0, -12}}};
    const JointTurns waving{{"mShoulderLeft", {30, 0, 0}}, {"mElbowLeft", {55, 0, 0}}, {"mHead", {0, 0, 20}}};
    const JointTurns striding{{"mShoulderLeft", {-75, 25, 0}}, {"mShoulderRight", {75, -25, 0}},
                              {"mHipLeft", {0, -28, 0}},       {"mKneeLeft", {0, 12, 0}},
                              {"mHipRight", {0, 16, 0}},       {"mKneeRight", {0, 28, 0}}};
    const JointTurns sitting{
        {"mShoulder", {-72, 0, 0}}, {"mElbow", {0, 0, -65}}, {"mHip", {0, -88, 0}}, {"mKnee", {0, 88, 0}}};
    JointTurns fists{{"mHandThumb2", {-25, 0, 20}},
                     {"mHandThumb3", {-35, 0, 30}},
                     {"mShoulder", {-40, 0, -20}},
                     {"mElbow", {0, 0, -80}}};
    for (const std::string_view finger : {"Index", "Middle", "Ring", "Pinky"})
        for (const int knuckle : {1, 2, 3}) fists[concat("mHand", finger, knuckle)] = {-70, 0, 0};
    return {{"rest", {}},
            {"armsDown", on_both_sides(arms_down)},
            {"wave", on_both_sides(arms_down, waving)},
            {"walk", on_both_sides({{"mElbow", {0, 0, -25}}}, striding)},
            {"sit", on_both_sides(sitting)},
            {"fists", on_both_sides(fists)}};
}

std::vector<DMat4> moves_in(const TestPose& pose, const Skin& skin) {
    std::vector<DMat4> from_rest;
    std::vector<DMat4> moves;
    for (const Joint& joint : skin.joints) {
        DMat4 move = joint.parent == no_index ? DMat4(1) : from_rest[joint.parent];
        if (const auto turn = pose.turns.find(joint.name); turn != pose.turns.end()) {
            move *= translation(origin_of(joint.rest));
            for (const int axis : {2, 1, 0})
                move = glm::rotate(move, glm::radians(turn->second[axis]), DVec3(DMat4(1)[axis]));
            move *= translation(-origin_of(joint.rest));
        }
        from_rest.push_back(move);
        moves.push_back(move * joint.rest * joint.inverse_bind);
    }
    return moves;
}

}  // namespace meshsmith::fitting
