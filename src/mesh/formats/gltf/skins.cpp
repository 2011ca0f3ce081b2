#include <algorithm>

#include "base/text.hpp"
#include "mesh/formats/gltf/sections.hpp"

namespace meshsmith::gltf {
namespace {

Index index_below(JsonView value, std::size_t count) {
    const auto number = value.whole_number();
    return number && *number < count ? static_cast<Index>(*number) : no_index;
}

}  // namespace

std::vector<std::pair<Index, Index>> read_skinning(JsonView attributes, std::size_t accessors) {
    std::vector<std::pair<Index, Index>> sets;
    while (sets.size() <= max_influence_sets) {
        const JsonView joints = attributes[concat("JOINTS_", sets.size())];
        const JsonView weights = attributes[concat("WEIGHTS_", sets.size())];
        if (!joints.exists() && !weights.exists()) break;
        sets.emplace_back(index_below(joints, accessors), index_below(weights, accessors));
    }
    return sets;
}

SkinEntry read_skin(JsonView skin, std::span<const Accessor> accessors, std::size_t nodes) {
    SkinEntry entry{.name = std::string(skin["name"].text().value_or("")),
                    .inverse_binds = index_below(skin["inverseBindMatrices"], accessors.size()),
                    .pelvis_offset = skin["extras"]["pelvisOffset"].number(),
                    .locks_scale = skin["extras"]["lockScaleIfJointPosition"].boolean().value_or(true)};
    constexpr double most_pelvis_offset = 1000;
    if (!(std::abs(entry.pelvis_offset.value_or(0)) < most_pelvis_offset)) entry.pelvis_offset.reset();
    for (const JsonView& joint : skin["joints"].items()) entry.joints.push_back(index_below(joint, nodes));
    const auto holds_matrices = [&](const Accessor& matrices) {
        return matrices.readable && matrices.width == 16 && matrices.component == Component::f32 &&
               matrices.count >= entry.joints.size();
    };
    const bool matrices_fit = entry.inverse_binds == no_index ? !skin["inverseBindMatrices"].exists()
                                                              : holds_matrices(accessors[entry.inverse_binds]);
    if (!matrices_fit || std::ranges::contains(entry.joints, no_index)) entry.joints.clear();
    return entry;
}

std::vector<std::pair<std::string, Index>> read_humanoid(JsonView root, std::size_t nodes) {
    std::vector<std::pair<std::string, Index>> bones;
    for (const auto& [name, value] : root["extras"]["meshsmithHumanoid"]["bones"].members())
        if (const Index node = index_below(value, nodes); node != no_index) bones.emplace_back(name, node);
    return bones;
}

}  // namespace meshsmith::gltf
