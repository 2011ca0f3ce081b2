#include "mesh/formats/gltf/primitive.hpp"
#include "mesh/formats/gltf/sections.hpp"

namespace meshsmith::gltf {

std::vector<MorphTarget> read_morph_targets(std::span<const JsonView> targets, std::span<const Accessor> accessors,
                                            std::size_t vertices) {
    const auto displacements = [&](JsonView value) {
        const std::uint64_t index = value.whole_number().value_or(no_index);
        const bool fits = index < accessors.size() && accessors[index].readable && accessors[index].width == 3 &&
                          accessors[index].count == vertices;
        return fits ? static_cast<Index>(index) : no_index;
    };
    std::vector<MorphTarget> read;
    for (const JsonView& target : targets)
        read.push_back({.positions = displacements(target["POSITION"]), .normals = displacements(target["NORMAL"])});
    return read;
}

std::optional<MorphWeights> read_morph_weights(JsonView owner) {
    const std::vector<JsonView> items = owner["weights"].items();
    if (items.empty()) return std::nullopt;
    MorphWeights weights;
    for (Index target = 0; target < items.size(); ++target)
        if (const double weight = items[target].number().value_or(0); weight != 0 && std::abs(weight) <= max_coordinate)
            weights.push_back({.target = target, .weight = static_cast<float>(weight)});
    return weights;
}

bool apply_morphs(const Document& document, const Primitive& primitive, const MorphWeights& weights,
                  std::span<const Index> vertices, Surface& surface) {
    const auto displace = [&](std::vector<Vec3>& values, Index accessor, float weight) {
        if (accessor == no_index || values.empty()) return false;
        const std::vector<Vec3> steps = read_vectors<Vec3>(document.accessors[accessor], vertices);
        for (std::size_t i = 0; i < values.size(); ++i) values[i] += steps[i] * weight;
        return true;
    };
    bool changed = false;
    for (const auto& [target, weight] : weights) {
        if (target >= primitive.targets.size()) break;
        changed |= displace(surface.positions, primitive.targets[target].positions, weight);
        changed |= displace(surface.normals, primitive.targets[target].normals, weight);
    }
    return changed;
}

}  // namespace meshsmith::gltf
