#include "mesh/rig/skeleton.hpp"

#include <map>

#include <glm/ext/matrix_transform.hpp>

namespace meshsmith::rig {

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
    skin.pelvis_offset = origin_of(skin.joints[pelvis].rest).z - bento()[pelvis].position.z;
    return skin;
}

}  // namespace meshsmith::rig
