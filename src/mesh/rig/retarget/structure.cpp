#include <algorithm>

#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/rig/retarget/steps.hpp"

namespace meshsmith::rig {
namespace {

Remedy map_it_by_hand() {
    return Remedy("Say which of Bento's joints each weighted joint is with ", Fix{"rigMap"},
                  " FILE, which serves for any creature, or make a statue with ", Fix{"rig", "static"}, ".");
}

/// A leg swings no farther than this from the line of the trunk in anything that stands on two.
constexpr double most_leg_swing_degrees = 50;
/// The longer of a limb's halves, or of a pair of limbs, is at most this many times the shorter.
constexpr double most_disproportion = 4;
/// A body this near to an axis of its file was modelled along it, and the rest is its posture.
constexpr double posture_degrees = 12;

struct Body {
    const SourceRig& rig;
    const BoneMap& map;

    [[nodiscard]] DVec3 at(Index bone) const { return rig[map.source(bone)].position; }
    [[nodiscard]] DVec3 between(Index SideBones::* bone) const {
        return (at(body_bones().sides[0].*bone) + at(body_bones().sides[1].*bone)) / 2.0;
    }
    [[nodiscard]] DVec3 leftwards(Index SideBones::* bone) const {
        return at(body_bones().sides[0].*bone) - at(body_bones().sides[1].*bone);
    }
    [[nodiscard]] Finding refusal(Code code, std::string_view fault, std::initializer_list<Index> bones) const {
        std::vector<std::string> joints;
        std::vector<std::string> pairs;
        for (const Index bone : bones) {
            joints.push_back(in_quotes(rig[map.source(bone)].name));
            pairs.push_back(concat(joints.back(), " as ", bento()[bone].name));
        }
        return with_remedy(
            {.code = code, .message = concat("With ", listed(pairs), ", ", fault, "."), .where = listed(joints)},
            map_it_by_hand());
    }
};

void refuse_missing(const SourceRig& rig, const BoneMap& map, Findings& refusals) {
    std::vector<std::string> missing;
    for (const Index bone : needed_bones())
        if (!map.has(bone)) missing.emplace_back(bento()[bone].name);
    if (missing.empty()) return;
    std::vector<std::string> unmatched;
    for (Index joint = 0; joint < rig.size(); ++joint)
        if (rig[joint].weight > 0 && map.targets[joint] == no_index) unmatched.push_back(in_quotes(rig[joint].name));
    constexpr std::size_t most_listed = 1000;
    unmatched.resize(std::min(unmatched.size(), most_listed));
    report(refusals,
           with_remedy({.code = Code::not_humanoid,
                        .message = concat("A humanoid needs joints that were not found in this rig: ", listed(missing),
                                          ".", unmatched.empty() ? "" : " Nothing in Bento was matched to ",
                                          unmatched.empty() ? "" : concat(listed(unmatched), ".")),
                        .details = unmatched},
                       map_it_by_hand()));
}

bool in_proportion(double one, double other) {
    return one < most_disproportion * other && other < most_disproportion * one;
}

/// Joints need not hang from each other, as Rigify's do not, but none may hang from one that comes after it.
void confirm_order(const Body& body, Findings& refusals) {
    for (Index bone = 0; bone < bento().size(); ++bone) {
        if (!body.map.has(bone)) continue;
        Index above = bento()[bone].parent;
        while (above != no_index && !body.map.has(above)) above = bento()[above].parent;
        if (above != no_index && above != pelvis && body.rig.is_under(body.map.source(above), body.map.source(bone)))
            report(refusals, body.refusal(Code::unmapped_joint, "the joints hang in the wrong order", {above, bone}));
    }
}

void confirm_limbs(const Body& body, Findings& refusals) {
    using Limb = std::array<Index SideBones::*, 3>;
    for (const Limb& limb : {Limb{&SideBones::shoulder, &SideBones::elbow, &SideBones::wrist},
                             Limb{&SideBones::hip, &SideBones::knee, &SideBones::ankle}}) {
        std::vector<double> lengths;
        for (const SideBones& side : body_bones().sides) {
            const auto [root, middle, end] = std::array{side.*limb[0], side.*limb[1], side.*limb[2]};
            const double upper = glm::distance(body.at(root), body.at(middle));
            const double lower = glm::distance(body.at(middle), body.at(end));
            if (in_proportion(upper, lower)) {
                lengths.push_back(upper + lower);
            } else {
                report(refusals,
                       body.refusal(Code::not_humanoid, "the limb does not bend near its middle", {root, middle, end}));
            }
        }
        const auto& [left, right] = body_bones().sides;
        if (lengths.size() == 2 && !in_proportion(lengths[0], lengths[1]))
            report(refusals,
                   body.refusal(Code::not_humanoid, "the limbs are not a pair", {left.*limb[0], right.*limb[0]}));
    }
}

DVec3 across(const DVec3& vector, const DVec3& axis) {
    return unit_or(vector - axis * glm::dot(vector, axis), DVec3(0));
}

/// Refuses toes, eyes, fingers and the like that hang from the other side's limb, or are swapped with their twins.
void confirm_sides(const Body& body, Findings& refusals) {
    const auto twin_of = [&](Index bone) {
        std::string name(bento()[bone].name);
        const std::size_t left = name.rfind("Left");
        const std::size_t right = name.rfind("Right");
        if (left == right) return no_index;
        const Index twin = find_joint(left < right ? name.replace(left, 4, "Right") : name.replace(right, 5, "Left"))
                               .value_or(no_index);
        return twin != no_index && body.map.has(twin) ? twin : no_index;
    };
    const DVec3 leftwards = body.leftwards(&SideBones::shoulder);
    for (Index bone = 0; bone < bento().size(); ++bone) {
        if (!body.map.has(bone)) continue;
        Index limb = bento()[bone].parent;
        while (limb != no_index && twin_of(limb) == no_index) limb = bento()[limb].parent;
        const Index twin = twin_of(bone);
        if (limb != no_index && body.rig.is_under(body.map.source(bone), body.map.source(twin_of(limb)))) {
            report(refusals,
                   body.refusal(Code::unmapped_joint, "a joint hangs from the other side", {twin_of(limb), bone}));
        } else if (limb == no_index && twin != no_index && bento()[bone].position.y > 0 &&
                   glm::dot(body.at(bone) - body.at(twin), leftwards) < -0.01 * length_squared(leftwards)) {
            report(refusals, body.refusal(Code::unmapped_joint, "left and right have changed places", {bone, twin}));
        }
    }
}

void confirm_posture(const Body& body, Findings& refusals) {
    const auto& [left, right] = body_bones().sides;
    const DVec3 up = unit_or(body.between(&SideBones::shoulder) - body.between(&SideBones::hip), DVec3(0));
    const DVec3 shoulders = across(body.leftwards(&SideBones::shoulder), up);
    const double agreement = glm::dot(shoulders, across(body.leftwards(&SideBones::hip), up));
    if (up == DVec3(0) || !(std::abs(agreement) > 0.5)) {
        report(refusals, body.refusal(Code::not_humanoid, "the shoulders and hips do not make a trunk",
                                      {left.shoulder, right.shoulder, left.hip, right.hip}));
        return;
    }
    if (agreement < 0)
        report(refusals, body.refusal(Code::rig_mirrored, "the left arm and the left leg are on opposite sides",
                                      {left.shoulder, left.hip}));

    const DVec3 legs = across(body.between(&SideBones::ankle) - body.between(&SideBones::hip), shoulders);
    const double swing = glm::degrees(std::acos(std::clamp(-glm::dot(legs, up), -1.0, 1.0)));
    if (!(swing <= most_leg_swing_degrees)) {
        Finding refusal = body.refusal(Code::not_humanoid,
                                       concat("the legs are ", rounded(swing),
                                              " degrees from the line of the spine, as on an animal on all fours"),
                                       {left.hip, right.hip});
        refusal.found = swing;
        refusal.limit = most_leg_swing_degrees;
        report(refusals, std::move(refusal));
    }
    if (!(glm::dot(body.at(body_bones().head) - body.at(pelvis), up) > 0))
        report(refusals, body.refusal(Code::not_humanoid, "the head is below the pelvis", {body_bones().head, pelvis}));
}

DVec3 snapped(const DVec3& direction) {
    for (int axis = 0; axis < 3; ++axis)
        if (std::abs(direction[axis]) > std::cos(glm::radians(posture_degrees)))
            return glm::dmat3(1)[axis] * glm::sign(direction[axis]);
    return direction;
}

DMat4 upright_frame(const Body& body) {
    const DVec3 up =
        snapped(unit_or(body.between(&SideBones::shoulder) - body.between(&SideBones::ankle), DVec3(0, 0, 1)));
    const DVec3 sideways = across(body.leftwards(&SideBones::shoulder) + body.leftwards(&SideBones::hip), up);
    const DVec3 left = across(snapped(sideways), up);
    return DMat4(glm::transpose(glm::dmat3(glm::cross(left, up), left, up))) * translation(-body.at(pelvis));
}

/// Names say which side is left, and so which way the body faces. The feet say so too.
void confirm_facing(const Body& body, const DMat4& upright, Findings& refusals) {
    const auto points_back = [&](const SideBones& side) {
        const SourceJoint& ankle = body.rig[body.map.source(side.ankle)];
        if (!body.map.has(side.foot) && ankle.weight == 0) return false;
        const DVec3 front = body.map.has(side.foot) ? body.at(side.foot) : ankle.skin_center;
        return transformed(upright, front).x - transformed(upright, ankle.position).x <
               -0.05 * glm::distance(body.at(side.knee), ankle.position);
    };
    const auto& [left, right] = body_bones().sides;
    if (!points_back(left) || !points_back(right)) return;
    Finding refusal =
        body.refusal(Code::rig_mirrored, "the feet point backwards: the left joints are on the body's right",
                     {left.ankle, right.ankle});
    report(refusals,
           with_remedy(std::move(refusal), Remedy("Undo the mirroring, exchange the sides with ", Fix{"rigMap"},
                                                  " FILE, or use ", Fix{"rig", "static"}, ".")));
}

}  // namespace

std::optional<DMat4> confirm_humanoid(const SourceRig& rig, const BoneMap& map, Findings& refusals) {
    const std::size_t before = refusals.size();
    const Body body{rig, map};
    refuse_missing(rig, map, refusals);
    if (refusals.size() > before) return std::nullopt;
    confirm_order(body, refusals);
    confirm_limbs(body, refusals);
    confirm_posture(body, refusals);
    if (refusals.empty()) confirm_sides(body, refusals);
    if (refusals.size() > before) return std::nullopt;
    const DMat4 upright = upright_frame(body);
    confirm_facing(body, upright, refusals);
    return refusals.size() > before ? std::nullopt : std::optional(upright);
}

double relative_stature(const JointPositions& positions) {
    double own = 0;
    double standard = 0;
    const auto add = [&](Index from, Index to) {
        own += glm::distance(*positions[from], *positions[to]);
        standard += glm::distance(standard_position(from), standard_position(to));
    };
    for (const SideBones& side : body_bones().sides) {
        add(side.ankle, side.knee);
        add(side.knee, side.hip);
        add(side.hip, body_bones().head);
    }
    return own / standard;
}

}  // namespace meshsmith::rig
