#include "mesh/rig/viewer_skin.hpp"

#include <algorithm>

#include <glm/ext/matrix_transform.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/rig/skeleton.hpp"

namespace meshsmith::rig {
namespace {

DVec3 offset_of(const Skin& skin, Index index) {
    const Joint& joint = skin.joints[index];
    return joint.overridden ? offset_from_parent(skin, joint) : bento()[index].offset;
}

slmesh::SkinBlock block_of(const Skin& skin, const ReferenceBox& box, std::span<const Index> joints,
                           Proportions proportions) {
    slmesh::SkinBlock block{.bind_shape = glm::scale(translation(box.center), box.extent)};
    for (const Index joint : joints) {
        block.joint_names.emplace_back(bento()[joint].name);
        block.inverse_binds.push_back(skin.joints[joint].inverse_bind);
    }
    // Overrides move every mesh that the avatar wears, so a standard rig carries none.
    if (proportions == Proportions::standard && skin.pelvis_offset == 0 &&
        std::ranges::none_of(joints, [&](Index joint) { return skin.joints[joint].overridden; }))
        return block;
    for (const Index joint : joints) block.overrides.push_back(offset_of(skin, joint));
    block.pelvis_offset = skin.pelvis_offset;
    block.lock_scale = skin.locks_scale;
    return block;
}

}  // namespace

std::vector<slmesh::SkinBlock> skin_blocks(const Model& model, std::vector<std::vector<Index>> needs,
                                           Proportions proportions, std::size_t most_joints, Findings& warnings) {
    const Skin& skin = *model.skin;
    most_joints = std::min(most_joints, slmesh::max_joints);
    const auto has_room = [&](const std::vector<Index>& list) { return list.size() < most_joints; };
    std::vector<Index> overridden;
    for (Index joint = 0; joint < skin.joints.size(); ++joint)
        if (skin.joints[joint].overridden) overridden.push_back(joint);

    // Each override must be in some part before any is repeated.
    std::vector<std::string> left_out;
    for (const Index joint : overridden) {
        if (std::ranges::any_of(needs, [&](const auto& list) { return std::ranges::contains(list, joint); })) continue;
        if (const auto list = std::ranges::find_if(needs, has_room); list != needs.end()) {
            list->push_back(joint);
        } else {
            left_out.push_back(skin.joints[joint].name);
        }
    }
    if (!left_out.empty())
        report(warnings, {.code = Code::joints_overridden,
                          .message = concat("No part has room for the positions of ", listed(left_out),
                                            ", which move none of the model. They stay as the wearer has them."),
                          .limit = figure(most_joints),
                          .remedy = "If other worn meshes need them, weight this one to fewer joints."});

    std::vector<slmesh::SkinBlock> blocks;
    for (std::vector<Index>& list : needs) {
        for (const Index joint : overridden)
            if (has_room(list) && !std::ranges::contains(list, joint)) list.push_back(joint);
        blocks.push_back(block_of(skin, model.box, list, proportions));
    }
    return blocks;
}

}  // namespace meshsmith::rig
