#include "mesh/rig/retarget/map.hpp"

#include <algorithm>
#include <map>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/rig/conventions.hpp"
#include "mesh/rig/retarget/names.hpp"

namespace meshsmith::rig {
namespace {

using enum BodyPart;
using Joints = std::vector<Index>;

/// The state of the matching while a `BoneMap` is built.
struct Matching {
    const SourceRig& rig;
    BoneMap map;
    std::vector<NameMeaning> meanings;
    MappedBy by_meaning = MappedBy::name;

    [[nodiscard]] bool is_settled(Index joint) const { return map.targets[joint] != no_index || map.set_aside[joint]; }
    [[nodiscard]] DVec3 at(Index bone) const { return rig[map.source(bone)].position; }

    /// Maps a joint to a bone. If the bone has its joint already, this one's weight folds into it.
    void assign(Index joint, Index bone, MappedBy by) {
        if (!map.has(bone)) map.matches[bone] = {.source = joint, .by = by};
        map.targets[joint] = bone;
    }

    /// The free joints that are best named as `part`, from the root outwards.
    [[nodiscard]] Joints called(BodyPart part, Side side, int most_strange = std::numeric_limits<int>::max()) const {
        Joints found;
        for (Index joint = 0; joint < rig.size(); ++joint) {
            const NameMeaning& meaning = meanings[joint];
            if (is_settled(joint) || meaning.part != part || meaning.side != side ||
                meaning.strange_words > most_strange)
                continue;
            if (meaning.strange_words < most_strange) found.clear();
            most_strange = meaning.strange_words;
            found.push_back(joint);
        }
        std::ranges::stable_sort(found, {},
                                 [&](Index joint) { return std::pair(!rig[joint].carries, rig[joint].depth); });
        // A file can have a copy of the skeleton for each mesh. No real chain is as long as this.
        constexpr std::size_t most = 64;
        Joints distinct;
        for (const Index joint : found)
            if (distinct.size() < most &&
                std::ranges::none_of(distinct, [&](Index kept) { return rig.coincide(joint, kept); }))
                distinct.push_back(joint);
        return distinct;
    }

    /// A part that a body can lack must be named as plainly as the one it hangs from.
    [[nodiscard]] Joints called_under(Index bone, BodyPart part, Side side) const {
        return map.has(bone) ? called(part, side, meanings[map.source(bone)].strange_words) : Joints{};
    }

    void take_first(const Joints& joints, Index bone) {
        if (!map.has(bone) && !joints.empty()) assign(joints.front(), bone, by_meaning);
    }
};

void take_given(Matching& matching, const JointMap& given, Findings& refusals) {
    const auto refuse = [&](const std::string& from, std::string message) {
        report(refusals, {.code = Code::invalid_joint_map,
                          .message = std::move(message),
                          .where = in_quotes(from),
                          .remedy = "Correct the rig map: it is a JSON object from this file's joint "
                                    "names to Bento's, with \"\" for a joint to fold."});
    };
    struct Entry {
        Index bone;
        bool used = false;
    };
    std::map<std::string_view, Entry> entries;
    for (const auto& [from, to] : given) {
        const std::optional<Index> bone = to.empty() ? no_index : find_joint(to);
        if (!bone) {
            refuse(from, concat("The joint map names ", in_quotes(to), ", which is not a joint of Bento."));
        } else if (entries.try_emplace(from, *bone).first->second.bone != *bone) {
            refuse(from, concat("The joint map sends ", in_quotes(from), " to two joints."));
        }
    }
    for (Index joint = 0; joint < matching.rig.size(); ++joint) {
        const auto entry = entries.find(matching.rig[joint].name);
        if (entry == entries.end()) continue;
        entry->second.used = true;
        matching.map.set_aside[joint] = entry->second.bone == no_index;
        if (entry->second.bone != no_index) matching.assign(joint, entry->second.bone, MappedBy::given);
    }
    for (const auto& [from, entry] : entries)
        if (!entry.used)
            refuse(std::string(from),
                   concat("The joint map names ", in_quotes(from), ", which is not a joint of this file."));
}

void take_bento_names(Matching& matching) {
    for (Index joint = 0; joint < matching.rig.size(); ++joint) {
        const std::optional<Index> bone = find_joint(bare_name(matching.rig[joint].name));
        if (!bone || matching.is_settled(joint)) continue;
        // Each override costs one of a mesh's joints, so idle leaves are left where they are.
        if (bento()[*bone].kind == Kind::bone || matching.rig[joint].weight > 0)
            matching.assign(joint, *bone, MappedBy::name);
        matching.meanings[joint] = {};
    }
}

std::vector<NameMeaning> meanings_of(const SourceRig& rig, const Skin& skin) {
    std::vector<NameMeaning> meanings(rig.size());
    for (const auto& [name, joint] : skin.humanoid) meanings[joint] = meaning_of(name);
    if (!skin.humanoid.empty()) return meanings;

    // Rigify has controls and copies under the same names as the joints that deform.
    const auto deforms = [](const SourceJoint& joint) { return joint.name.contains("DEF-"); };
    double deformed = 0;
    for (const SourceJoint& joint : rig.joints) deformed += deforms(joint) ? joint.weight : 0;
    for (Index joint = 0; joint < rig.size(); ++joint)
        if (deformed < 0.5 || deforms(rig[joint])) meanings[joint] = meaning_of(rig[joint].name);
    return meanings;
}

/// Gives the joints that are called only "arm" or "leg" to the bones that are left, in order.
void fill_limb(Matching& matching, const Joints& chain, Joints bones) {
    std::erase_if(bones, [&](Index bone) { return matching.map.has(bone); });
    const std::size_t count = std::min(chain.size(), bones.size());
    for (std::size_t i = 0; i < count; ++i)
        matching.assign(chain[i], bones[i], count == 1 ? matching.by_meaning : MappedBy::structure);
}

void match_arm(Matching& matching, const SideBones& bones) {
    const auto take = [&](BodyPart part, Index bone) { matching.take_first(matching.called(part, bones.side), bone); };
    take(hand, bones.wrist);
    take(palm, bones.wrist);
    take(forearm, bones.elbow);
    take(upper_arm, bones.shoulder);

    Joints chain = matching.called(arm, bones.side);
    if (!matching.map.has(bones.elbow) && chain.size() == (matching.map.has(bones.wrist) ? 3 : 4) &&
        matching.called(collar, bones.side).empty() && matching.called(shoulder, bones.side).empty()) {
        fill_limb(matching, chain, {bones.collar, bones.shoulder, bones.elbow, bones.wrist});
    } else {
        fill_limb(matching, chain, {bones.shoulder, bones.elbow, bones.wrist});
    }
    chain = matching.called(shoulder, bones.side);
    std::ranges::reverse(chain);
    matching.take_first(chain, bones.shoulder);
    for (const BodyPart part : {collar, shoulder})
        matching.take_first(matching.called_under(bones.shoulder, part, bones.side), bones.collar);
}

void match_leg(Matching& matching, const SideBones& bones) {
    const auto take = [&](BodyPart part, Index bone) { matching.take_first(matching.called(part, bones.side), bone); };
    take(foot, bones.ankle);
    take(shin, bones.knee);
    take(thigh, bones.hip);
    const bool ankle_is_named = matching.map.has(bones.ankle);
    fill_limb(matching, matching.called(leg, bones.side),
              ankle_is_named ? Joints{bones.hip, bones.knee} : Joints{bones.hip, bones.knee, bones.ankle, bones.foot});
    take(hips, bones.hip);

    // mFoot is the ball of the foot. Where each toe has a chain of its own, they all bend there.
    const Joints toes = matching.called_under(bones.ankle, toe, bones.side);
    if (matching.map.has(bones.foot)) return;
    for (const Index joint : toes)
        if (matching.rig[joint].parent == matching.rig[toes.front()].parent)
            matching.assign(joint, bones.foot, matching.by_meaning);
}

/// Biped counts fingers from a thumb of 0, and MakeHuman from a thumb of 1.
void name_numbered_fingers(Matching& matching, const SideBones& bones) {
    const Joints joints = matching.called_under(bones.wrist, finger, bones.side);
    const auto digit = [&](Index joint) { return matching.meanings[joint].digit; };
    const auto has_digit = [&](int wanted) { return std::ranges::contains(joints, wanted, digit); };
    if (!has_digit(1)) return;
    const int thumb_digit = has_digit(0) || !matching.called(thumb, bones.side).empty() ? 0 : 1;
    for (const Index joint : joints)
        if (const int place = digit(joint) - thumb_digit; place >= 0 && std::cmp_less(place, finger_count))
            matching.meanings[joint].part = finger_parts[place];
}

void match_fingers(Matching& matching, const SideBones& bones) {
    if (!matching.map.has(bones.wrist) || !matching.map.has(bones.elbow)) return;
    name_numbered_fingers(matching, bones);
    const DVec3 wrist = matching.at(bones.wrist);
    const double reach = 2 * glm::distance(wrist, matching.at(bones.elbow));
    const auto from_wrist = [&](Index joint) { return glm::distance(matching.rig[joint].position, wrist); };
    for (std::size_t place = 0; place < finger_count; ++place) {
        const BodyPart part = finger_parts[place];
        Joints chain = matching.called_under(bones.wrist, part, bones.side);
        std::erase_if(chain, [&](Index joint) { return !(from_wrist(joint) < reach); });
        std::ranges::stable_sort(chain, {},
                                 [&](Index joint) { return std::pair(matching.rig[joint].depth, from_wrist(joint)); });
        // A fourth joint is a tip, unless the first lies in the palm.
        if (part != thumb && chain.size() > 3 && from_wrist(chain[0]) < from_wrist(chain[1]) / 2)
            chain.erase(chain.begin());
        auto next = chain.begin();
        for (const Index bone : bones.fingers[place])
            if (!matching.map.has(bone) && next != chain.end()) matching.assign(*next++, bone, matching.by_meaning);
    }
}

/// The line from between the hips to between the shoulders.
struct Trunk {
    DVec3 base;
    DVec3 span;

    /// 0 at the hips and 1 at the shoulders.
    [[nodiscard]] double height_of(const DVec3& point) const {
        return glm::dot(point - base, span) / length_squared(span);
    }
};

/// Where no joint is called the pelvis, it is the one that the legs part from, or else the foot of the spine.
void match_pelvis(Matching& matching, const Trunk& trunk, const Joints& column) {
    const SourceRig& rig = matching.rig;
    const auto is_far = [&](Index joint) {
        return !(glm::distance(rig[joint].position, trunk.base) < 0.7 * glm::length(trunk.span));
    };
    for (const BodyPart part : {hips, pelvic_bone}) {
        Joints joints = matching.called(part, Side::middle);
        std::erase_if(joints, is_far);
        matching.take_first(joints, pelvis);
    }
    if (matching.map.has(pelvis)) return;
    const auto& [left, right] = body_bones().sides;
    const Index fork = rig.common_ancestor(matching.map.source(left.hip), matching.map.source(right.hip));
    const bool forks_spine =
        fork != no_index && !column.empty() && (fork == column.front() || rig.is_under(column.front(), fork));
    if (fork != no_index && !matching.is_settled(fork) && !is_far(fork) &&
        (column.empty() || (forks_spine && rig[fork].weight > 0))) {
        matching.assign(fork, pelvis,
                        matching.meanings[fork].part == spine ? matching.by_meaning : MappedBy::structure);
    } else if (!column.empty() && !is_far(column.front())) {
        matching.assign(column.front(), pelvis, matching.by_meaning);
    }
}

/// The joints between the pelvis and the neck, upwards: by the hierarchy if it joins them, and otherwise by name.
Joints spine_of(const Matching& matching, Index top, const Trunk& trunk, const Joints& column) {
    const SourceRig& rig = matching.rig;
    const Index base = matching.map.source(pelvis);
    Joints joints;
    if (rig.is_under(top, base)) {
        for (Index joint = rig[top].parent; joint != base; joint = rig[joint].parent) joints.push_back(joint);
        std::ranges::reverse(joints);
    } else {
        joints = column;
    }
    std::erase_if(joints, [&](Index joint) {
        return matching.is_settled(joint) ||
               !(trunk.height_of(rig[joint].position) < trunk.height_of(rig[top].position));
    });
    return joints;
}

/// Maps, from a spine of any length, the two joints that are nearest to where Bento bends.
void match_spine(Matching& matching, const Trunk& trunk, const Joints& column) {
    const BodyBones& bones = body_bones();
    const Index top = matching.map.has(bones.neck) ? bones.neck : bones.head;
    const Joints joints = spine_of(matching, matching.map.source(top), trunk, column);
    if (joints.empty()) return;
    const Trunk own{matching.at(pelvis), matching.at(top) - matching.at(pelvis)};
    const Trunk standard{standard_position(pelvis), standard_position(top) - standard_position(pelvis)};
    const auto miss = [&](Index joint, Index bone) {
        return std::abs(own.height_of(matching.rig[joint].position) - standard.height_of(standard_position(bone)));
    };
    const auto take_nearest = [&](std::span<const Index> among, Index bone) {
        const auto best = std::ranges::min_element(among, {}, [&](Index joint) { return miss(joint, bone); });
        if (best != among.end() && !matching.map.has(bone))
            matching.assign(*best, bone,
                            matching.meanings[*best].part == spine ? matching.by_meaning : MappedBy::structure);
    };
    if (joints.size() == 1 && !matching.map.has(bones.torso) &&
        miss(joints[0], bones.torso) < miss(joints[0], bones.chest)) {
        take_nearest(joints, bones.torso);
        return;
    }
    take_nearest(std::span(joints).subspan(joints.size() > 1 && !matching.map.has(bones.torso) ? 1 : 0), bones.chest);
    take_nearest({joints.begin(), std::ranges::find(joints, matching.map.source(bones.chest))}, bones.torso);
}

void match_trunk(Matching& matching) {
    const BodyBones& bones = body_bones();
    const auto& [left, right] = bones.sides;
    matching.take_first(matching.called(head, Side::middle), bones.head);
    if (!std::ranges::all_of(std::array{left.hip, right.hip, left.shoulder, right.shoulder},
                             [&](Index bone) { return matching.map.has(bone); })) {
        for (const BodyPart part : {hips, pelvic_bone})
            matching.take_first(matching.called(part, Side::middle), pelvis);
        return;
    }
    const DVec3 base = (matching.at(left.hip) + matching.at(right.hip)) / 2.0;
    const Trunk trunk{base, (matching.at(left.shoulder) + matching.at(right.shoulder)) / 2.0 - base};
    const auto height = [&](Index joint) { return trunk.height_of(matching.rig[joint].position); };

    Joints column = matching.called(spine, Side::middle);
    const Joints necks = matching.called(neck, Side::middle);
    column.insert(column.end(), necks.begin(), necks.end());
    std::erase_if(column, [&](Index joint) { return !std::isfinite(height(joint)); });
    std::ranges::stable_sort(column, {}, height);
    match_pelvis(matching, trunk, column);

    // Rigify's spine runs on through the neck to the head.
    if (!matching.map.has(bones.head) && !column.empty() && !matching.is_settled(column.back()) &&
        height(column.back()) > 1)
        matching.assign(column.back(), bones.head, necks.empty() ? matching.by_meaning : MappedBy::structure);
    matching.take_first(matching.called_under(bones.head, neck, Side::middle), bones.neck);
    if (matching.map.convention == "rigify") {
        Joints above = column;
        std::erase_if(above, [&](Index joint) { return matching.is_settled(joint) || height(joint) <= 1; });
        matching.take_first(above, bones.neck);
    }
    if (matching.map.has(pelvis) && matching.map.has(bones.head)) match_spine(matching, trunk, column);
}

void match_face(Matching& matching) {
    const BodyBones& bones = body_bones();
    for (const SideBones& side : bones.sides)
        matching.take_first(matching.called_under(bones.head, eye, side.side), side.eye);
    // Where a jaw has sides, its joints are patches of skin, and none is the hinge.
    if (matching.called(jaw, Side::left).empty())
        matching.take_first(matching.called_under(bones.head, jaw, Side::middle), bones.jaw);
}

}  // namespace

BoneMap map_joints(const SourceRig& rig, const Skin& skin, const JointMap& given, Findings& refusals) {
    const bool is_vrm = !skin.humanoid.empty();
    Matching matching{.rig = rig,
                      .map = {.convention = is_vrm ? "vrm" : convention_of(skin).key,
                              .matches = std::vector<BoneMatch>(bento().size()),
                              .targets = Joints(rig.size(), no_index),
                              .set_aside = std::vector<bool>(rig.size())},
                      .meanings = meanings_of(rig, skin),
                      .by_meaning = is_vrm ? MappedBy::vrm : MappedBy::name};
    take_given(matching, given, refusals);
    if (matching.map.convention == "bento") take_bento_names(matching);
    for (const SideBones& side : body_bones().sides) {
        match_arm(matching, side);
        match_leg(matching, side);
        match_fingers(matching, side);
    }
    match_trunk(matching);
    match_face(matching);
    return std::move(matching.map);
}

JointPositions mapped_positions(const SourceRig& rig, const BoneMap& map) {
    JointPositions positions(bento().size());
    for (Index bone = 0; bone < positions.size(); ++bone)
        if (map.has(bone)) positions[bone] = rig[map.source(bone)].position;
    return positions;
}

}  // namespace meshsmith::rig
