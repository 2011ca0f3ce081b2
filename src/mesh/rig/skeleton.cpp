#include "mesh/rig/skeleton.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include <glm/ext/matrix_transform.hpp>

namespace meshsmith::rig {
namespace {

/// A viewer measures a body by its left leg and its spine, and draws it about the centre of the simulator's capsule.
/// This is the height above the ground at which it then puts the pelvis, with OpenSimulator's capsule.
double drawn_pelvis_height(const Skin& skin) {
    const auto rise = [&](std::string_view name) {
        return offset_from_parent(skin, skin.joints[find_joint(name).value()]).z;
    };
    // The hip's sign is the viewer's own.
    const double leg = rise("mHipLeft") - rise("mKneeLeft") - rise("mAnkleLeft") - rise("mFootLeft");
    const double body =
        leg + std::numbers::sqrt2 * rise("mSkull") + rise("mHead") + rise("mNeck") + rise("mChest") + rise("mTorso");
    const double capsule = std::max(body + 0.2, 1.2);
    return capsule / 2 - body / 2 + leg;
}

/// How far the viewer's placing leaves the standard body above the ground, in metres.
constexpr double standard_hover = 0.012;

}  // namespace

std::optional<Index> find_joint(std::string_view name) {
    static const std::map<std::string_view, Index> by_name = [] {
        std::map<std::string_view, Index> names;
        for (Index joint = 0; joint < bento().size(); ++joint) {
            names[bento()[joint].name] = joint;
            for (const std::string& alias : bento()[joint].aliases) names[alias] = joint;
        }
        return names;
    }();
    const auto found = by_name.find(name);
    return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

DMat4 rest_frame(const BentoJoint& joint) {
    const auto about = [&](int axis) {
        return glm::rotate(DMat4(1), glm::radians(joint.degrees[axis]), DVec3(DMat4(1)[axis]));
    };
    return glm::scale(joint.kind == Kind::attachment ? about(0) * about(1) * about(2) : about(2) * about(1) * about(0),
                      joint.scale);
}

Skin bento_skin(const JointPositions& positions) {
    Skin skin;
    for (Index index = 0; index < bento().size(); ++index) {
        const BentoJoint& standard = bento()[index];
        DVec3 position = standard.offset;
        if (standard.parent != no_index) position += origin_of(skin.joints[standard.parent].rest);
        const DVec3 wanted = index < positions.size() ? positions[index].value_or(position) : position;
        const bool overridden = glm::distance(wanted, position) > least_override;
        const DMat4 rest = translation(overridden ? wanted : position) * rest_frame(standard);
        skin.joints.push_back({.name = std::string(standard.name),
                               .parent = standard.parent,
                               .rest = rest,
                               .inverse_bind = glm::inverse(rest),
                               .overridden = overridden});
    }
    const double offset = origin_of(skin.joints[pelvis].rest).z + standard_hover - drawn_pelvis_height(skin);
    skin.pelvis_offset = std::abs(offset) > least_override ? offset : 0;
    return skin;
}

}  // namespace meshsmith::rig
