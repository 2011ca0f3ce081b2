#include "mesh/rig/retarget/source.hpp"

#include <algorithm>

#include <glm/matrix.hpp>

#include "mesh/model/posing.hpp"

namespace meshsmith::rig {
namespace {

void weigh(SourceRig& rig, const Model& model) {
    double total = 0;
    for_each_surface(model, [&](const Surface& surface) {
        for (std::size_t vertex = 0; vertex < surface.influences.size(); ++vertex)
            for (const auto& [joint, weight] : surface.influences[vertex]) {
                rig.joints[joint].weight += weight;
                rig.joints[joint].skin_center += DVec3(surface.positions[vertex]) * double{weight};
                total += weight;
            }
    });
    for (Index index = rig.size(); index-- > 0;) {
        SourceJoint& joint = rig.joints[index];
        if (joint.weight > 0) {
            joint.skin_center = joint.skin_center / joint.weight + model.box.center;
            joint.weight /= total;
            joint.carries = true;
        }
        if (joint.carries && joint.parent != no_index) rig.joints[joint.parent].carries = true;
    }
}

}  // namespace

bool SourceRig::is_under(Index joint, Index ancestor) const {
    return joint != ancestor && common_ancestor(joint, ancestor) == ancestor;
}

Index SourceRig::common_ancestor(Index one, Index other) const {
    while (one != other && one != no_index && other != no_index) {
        Index& later = one > other ? one : other;
        later = joints[later].parent;
    }
    return one == other ? one : no_index;
}

SourceRig source_rig(const Model& model) {
    const Skin& skin = *model.skin;
    SourceRig rig;
    for (const Joint& joint : skin.joints)
        rig.joints.push_back({.name = joint.name,
                              .parent = joint.parent,
                              .depth = joint.parent == no_index ? 0 : rig[joint.parent].depth + 1,
                              .position = bind_position(joint)});
    weigh(rig, model);

    DBox box;
    for (const SourceJoint& joint : rig.joints)
        if (joint.weight > 0) box.add(joint.position);
    if (!box.empty()) rig.extent = largest(box.extent());

    const auto first = std::ranges::find_if(rig.joints, [](const SourceJoint& joint) { return joint.weight > 0; });
    if (first != rig.joints.end()) {
        const DMat4 move = moves_to_rest(skin)[static_cast<std::size_t>(first - rig.joints.begin())];
        if (std::isnormal(glm::determinant(move))) rig.to_rest = move;
    }
    return rig;
}

}  // namespace meshsmith::rig
