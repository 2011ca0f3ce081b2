#include <algorithm>

#include <glm/ext/matrix_transform.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include "mesh/rig/retarget/steps.hpp"

namespace meshsmith::rig {
namespace {

using Rotation = glm::dmat3;

/// Rigs put the collar's root in very different places, so only a slope steeper than this is taken for a pose.
constexpr double most_collar_degrees = 30;

Rotation about(const DVec3& axis, double angle) {
    return Rotation(glm::rotate(DMat4(1), angle, axis));
}

/// The least rotation from one direction to another; none if either is zero.
Rotation swing(const DVec3& from, const DVec3& to) {
    const DVec3 one = unit_or(from, DVec3(0));
    const DVec3 other = unit_or(to, DVec3(0));
    if (one == DVec3(0) || other == DVec3(0)) return Rotation(1);
    const DVec3 normal = glm::cross(one, other);
    const DVec3 any_normal = glm::cross(one, std::abs(one.x) < 0.9 ? DVec3(1, 0, 0) : DVec3(0, 1, 0));
    const double sine = glm::length(normal);
    return about(sine > 1e-9 ? normal : any_normal, std::atan2(sine, glm::dot(one, other)));
}

/// The angle about a unit `axis` from one direction to another.
double roll(const DVec3& from, const DVec3& to, const DVec3& axis) {
    return std::atan2(glm::dot(glm::cross(from, to), axis),
                      glm::dot(from, to) - glm::dot(from, axis) * glm::dot(to, axis));
}

DVec3 standard_span(Index from, Index to) {
    return standard_position(to) - standard_position(from);
}

/// Bones' rotations while they are chosen, each from the upright bind pose. One without follows its parent.
struct Posing {
    JointPositions bound;
    JointPositions tips;  ///< Where the joint under a bone is, if the file has exactly one.
    std::vector<std::optional<Rotation>> turns;

    [[nodiscard]] DVec3 span(Index from, Index to) const { return *bound[to] - *bound[from]; }

    [[nodiscard]] Rotation turn_of(Index bone) const {
        while (bone != no_index && !turns[bone]) bone = bento()[bone].parent;
        return bone == no_index ? Rotation(1) : *turns[bone];
    }

    void aim(Index bone, const DVec3& own, const DVec3& wanted) {
        const Rotation so_far = turn_of(bone);
        turns[bone] = swing(so_far * own, wanted) * so_far;
    }

    void aim_through(Index bone, const std::optional<DVec3>& end, const DVec3& wanted) {
        if (const std::optional<DVec3>& start = bound[bone]; start && end) aim(bone, *end - *start, wanted);
    }

    void aim_at(Index bone, Index next) { aim_through(bone, bound[next], standard_span(bone, next)); }
};

void pose_collar(Posing& posing, const SideBones& bones) {
    if (!posing.bound[bones.collar]) return;
    const double outwards = glm::sign(standard_position(bones.shoulder).y);
    const DVec3 span = posing.span(bones.collar, bones.shoulder);
    if (!(span.y * outwards > 0)) return;
    const double slope = std::atan2(span.z, span.y * outwards);
    const double most = glm::radians(most_collar_degrees);
    posing.turns[bones.collar] = about({outwards, 0, 0}, std::clamp(slope, -most, most) - slope);
}

/// The knuckles say where the hand points and which way its palm faces. Without them it follows the forearm.
void pose_hand(Posing& posing, const SideBones& bones) {
    std::vector<Index> knuckles;
    DVec3 own(0);
    DVec3 wanted(0);
    for (const FingerBones& finger : std::span(bones.fingers).subspan(1)) {
        if (!posing.bound[finger[0]]) continue;
        knuckles.push_back(finger[0]);
        own += posing.span(bones.wrist, finger[0]);
        wanted += standard_span(bones.wrist, finger[0]);
    }
    if (knuckles.empty()) return;
    if (knuckles.size() == 1) {
        // A mitten's one finger is in the middle of the hand, whatever it is called.
        posing.aim(bones.wrist, own, standard_span(bones.elbow, bones.wrist));
        return;
    }
    posing.aim(bones.wrist, own, wanted);
    const DVec3 axis = glm::normalize(wanted);
    const double angle = roll(posing.turn_of(bones.wrist) * posing.span(knuckles.front(), knuckles.back()),
                              standard_span(knuckles.front(), knuckles.back()), axis);
    posing.turns[bones.wrist] = about(axis, angle) * posing.turn_of(bones.wrist);
    // The forearm takes half, since a whole twist at the wrist would wring it thin.
    posing.turns[bones.elbow] = about(standard_span(bones.elbow, bones.wrist), angle / 2) * posing.turn_of(bones.elbow);
}

void pose_fingers(Posing& posing, const SideBones& bones) {
    const auto is_mapped = [&](const FingerBones& finger) { return posing.bound[finger[0]].has_value(); };
    const bool is_mitten = std::ranges::count_if(std::span(bones.fingers).subspan(1), is_mapped) == 1;
    for (std::size_t place = 0; place < finger_count; ++place) {
        const auto [first, second, third] = bones.fingers[place];
        // A mitten points straight ahead, as the middle finger does.
        const FingerBones& like = bones.fingers[is_mitten && place > 0 ? finger_count / 2 : place];
        const DVec3 outer = standard_span(like[1], like[2]);
        posing.aim_through(first, posing.bound[second], standard_span(like[0], like[1]));
        posing.aim_through(second, posing.bound[third], outer);
        posing.aim_through(third, posing.tips[third], outer);
    }
}

void pose_arm(Posing& posing, const SideBones& bones) {
    pose_collar(posing, bones);
    posing.aim_at(bones.shoulder, bones.elbow);
    posing.aim_at(bones.elbow, bones.wrist);
    pose_hand(posing, bones);
    pose_fingers(posing, bones);
}

void pose_leg(Posing& posing, const SideBones& bones) {
    // Bento's thighs slope in from wide hips. From narrow ones the same slope would cross the legs.
    DVec3 wanted = standard_span(bones.hip, bones.knee);
    const double hip_width = std::abs(posing.span(pelvis, bones.hip).y) / relative_stature(posing.bound);
    const double room = std::clamp(hip_width - std::abs(standard_position(bones.knee).y), 0.0, std::abs(wanted.y));
    wanted.y = std::copysign(room, wanted.y);
    posing.aim(bones.hip, posing.span(bones.hip, bones.knee), wanted);
    posing.aim_at(bones.knee, bones.ankle);

    // A foot is bound flat on the ground however its leg slopes, so it only turns to point forwards.
    double yaw = 0;
    if (posing.bound[bones.foot]) {
        const DVec3 foot = posing.span(bones.ankle, bones.foot);
        if (foot.x > 0.5 * glm::length(foot)) yaw = -std::atan2(foot.y, foot.x);
    }
    posing.turns[bones.ankle] = about({0, 0, 1}, yaw);
}

JointPositions tips_of(const SourceRig& rig, const BoneMap& map) {
    JointPositions tips(bento().size());
    std::vector<std::size_t> children(bento().size());
    for (const SourceJoint& joint : rig.joints) {
        if (joint.parent == no_index) continue;
        const SourceJoint& parent = rig[joint.parent];
        const Index bone = map.targets[joint.parent];
        if (map.source(bone) != joint.parent) continue;
        // An exporter's end joint can point anywhere, so the flesh must agree with it.
        const bool agrees =
            parent.weight > 0 && glm::dot(unit_or(joint.position - parent.position, DVec3(0)),
                                          unit_or(parent.skin_center - parent.position, DVec3(0))) > 0.7;
        tips[bone] = ++children[bone] == 1 && agrees ? std::optional(joint.position) : std::nullopt;
    }
    return tips;
}

double degrees_between(const Rotation& one, const Rotation& other) {
    const Rotation turn = glm::transpose(one) * other;
    return glm::degrees(std::acos(std::clamp((turn[0][0] + turn[1][1] + turn[2][2] - 1) / 2, -1.0, 1.0)));
}

}  // namespace

TPose t_pose(const SourceRig& rig, const BoneMap& map, const DMat4& upright) {
    Posing posing{.bound = moved(mapped_positions(rig, map), upright),
                  .tips = moved(tips_of(rig, map), upright),
                  .turns = std::vector<std::optional<Rotation>>(bento().size())};
    for (const SideBones& side : body_bones().sides) {
        pose_arm(posing, side);
        pose_leg(posing, side);
    }

    TPose pose;
    for (Index bone = 0; bone < bento().size(); ++bone) {
        const Index parent = bento()[bone].parent;
        const std::optional<DVec3>& bound = posing.bound[bone];
        DMat4 move = parent == no_index ? DMat4(1) : pose.moves[parent];
        pose.positions.push_back(bound ? std::optional(transformed(move, *bound)) : std::nullopt);
        if (bound && posing.turns[bone])
            move = translation(*pose.positions.back()) * DMat4(*posing.turns[bone]) * translation(-*bound);
        pose.moves.push_back(move);
        pose.degrees.push_back(degrees_between(posing.turn_of(parent), posing.turn_of(bone)));
    }
    for (DMat4& move : pose.moves) move = move * upright;
    return pose;
}

}  // namespace meshsmith::rig
