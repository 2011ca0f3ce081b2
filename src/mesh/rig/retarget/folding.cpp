#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/rig/retarget/names.hpp"
#include "mesh/rig/retarget/steps.hpp"

namespace meshsmith::rig {
namespace {

struct MappedBone {
    Index bone;
    NameMeaning meaning;
};

std::vector<MappedBone> mapped_bones_of(const SourceRig& rig, const BoneMap& map) {
    std::vector<MappedBone> mapped_bones;
    for (Index bone = 0; bone < bento().size(); ++bone)
        if (map.has(bone)) mapped_bones.push_back({.bone = bone, .meaning = meaning_of(rig[map.source(bone)].name)});
    return mapped_bones;
}

/// Biped hangs a twist joint beside the bone that it twists, not under it.
Index twisted_bone(const SourceJoint& joint, Index above, const StickFigure& figure) {
    const Index bone = figure.nearest(joint.position).bone;
    const bool lies_on_it = joint.weight == 0 || figure.nearest(joint.skin_center).bone == bone;
    return lies_on_it && !hangs_from(above, bone) ? bone : above;
}

Finding second_body_refusal(const SourceJoint& joint) {
    return with_remedy(
        {.code = Code::unmapped_joint,
         .message =
             concat("The joint ", in_quotes(joint.name),
                    " is named as part of a body, but is neither joined to the one that was mapped nor near it."),
         .where = in_quotes(joint.name)},
        Remedy("Export one character at a time, place the joint with ", Fix{"rigMap"}, " FILE, or use ",
               Fix{"rig", "static"}, "."));
}

}  // namespace

StickFigure::StickFigure(const SourceRig& rig, const BoneMap& map) {
    const auto at = [&](Index bone) { return rig[map.source(bone)].position; };
    // The last bone of a chain carries on in the same direction.
    const auto add_chain = [&](std::vector<Index> chain, double last_length) {
        std::erase_if(chain, [&](Index bone) { return !map.has(bone); });
        for (std::size_t i = 0; i < chain.size(); ++i) {
            const Index bone = chain[i];
            const bool is_trunk = hangs_from(body_bones().head, bone) && bone != body_bones().neck;
            const DVec3 span =
                i + 1 < chain.size() ? at(chain[i + 1]) - at(bone) : (at(bone) - at(chain[0])) * last_length;
            sticks_.push_back({.bone = bone, .from = at(bone), .span = span, .girth = is_trunk ? 1.6 : 1});
        }
    };
    const BodyBones& bones = body_bones();
    add_chain({pelvis, bones.torso, bones.chest, bones.neck, bones.head}, 0.3);
    for (const SideBones& side : bones.sides) {
        add_chain({side.collar, side.shoulder, side.elbow, side.wrist}, 0.3);
        add_chain({side.hip, side.knee, side.ankle}, 0.05);
    }
}

StickFigure::Nearest StickFigure::nearest(const DVec3& point) const {
    const auto distance = [&](const Stick& stick) {
        const double length = length_squared(stick.span);
        // A stick stops just short, so that a point on a joint goes to the bone that starts there.
        const double along = length > 0 ? std::clamp(glm::dot(point - stick.from, stick.span) / length, 0.0, 0.98) : 0;
        return glm::distance(point, stick.from + stick.span * along) / stick.girth;
    };
    Nearest best;
    for (const Stick& stick : sticks_)
        if (const double found = distance(stick); found < best.distance) best = {.bone = stick.bone, .distance = found};
    return best;
}

void fold_joints(const SourceRig& rig, const StickFigure& figure, BoneMap& map, Findings& refusals) {
    // Rigify has copies of the mapped joints for others to hang from, and some files a skeleton for each mesh.
    const std::vector<MappedBone> mapped_bones = mapped_bones_of(rig, map);
    const auto copied_bone = [&](Index joint, const NameMeaning& meaning) {
        for (const auto& [bone, original] : mapped_bones)
            if (original.part == meaning.part && original.side == meaning.side && rig.coincide(joint, map.source(bone)))
                return bone;
        return no_index;
    };
    const SideBones& left = body_bones().sides[0];
    const double shin = glm::distance(rig[map.source(left.knee)].position, rig[map.source(left.ankle)].position);
    std::vector<bool> is_root(rig.size());
    for (Index joint = rig[map.source(pelvis)].parent; joint != no_index; joint = rig[joint].parent)
        is_root[joint] = true;

    // A root passes nothing down, since it can hold loose joints from all over the body.
    std::vector<Index> passed_down(rig.size(), no_index);
    std::vector<bool> is_joined(rig.size());
    for (Index index = 0; index < rig.size(); ++index) {
        const SourceJoint& joint = rig[index];
        const NameMeaning meaning = map.set_aside[index] ? NameMeaning{} : meaning_of(joint.name);
        const bool is_named = meaning.part != BodyPart::none;
        const Index above = joint.parent == no_index ? no_index : passed_down[joint.parent];
        Index target = map.targets[index];
        if (target == no_index && is_named && !is_root[index]) target = copied_bone(index, meaning);
        is_joined[index] = target != no_index || (joint.parent != no_index && is_joined[joint.parent]);

        // A loose chain, as of hair, stays together unless it is a limb.
        if (target == no_index && above != no_index && (is_joined[index] || !is_named))
            target = is_twist(joint.name) ? twisted_bone(joint, above, figure) : above;
        if (target == no_index && joint.weight > 0 && !is_root[index]) {
            const StickFigure::Nearest nearest = figure.nearest(joint.position);
            if (is_named && nearest.distance > shin) report(refusals, second_body_refusal(joint));
            target = nearest.bone;
        }
        passed_down[index] = target;
        map.targets[index] = target == no_index ? pelvis : target;
    }
}

}  // namespace meshsmith::rig
