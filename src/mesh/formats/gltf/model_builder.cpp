#include "mesh/formats/gltf/model_builder.hpp"

namespace meshsmith::gltf {

void ModelBuilder::add(const Placement& placement, Index source_material, Surface surface) {
    const Index face = source_material == no_index ? no_index : document_.materials[source_material].first_on_face;
    sources_[face].insert(source_material);
    Surface& whole = surfaces_[{placement.object, placement.authored.to_ulong()}][placement.level][face];
    if (whole.triangles.empty()) {
        whole = std::move(surface);
    } else {
        append(whole, surface);
    }
}

Model ModelBuilder::finish(const ReferenceBox& box) {
    Model model{.box = box, .images = document_.images};
    std::map<Index, Index> numbers;
    std::map<Index, Index> first_alike;
    for (const auto& [face, sources] : sources_) {
        const Index number = numbers[face] = static_cast<Index>(model.materials.size());
        Material& material = model.materials.emplace_back();
        if (face != no_index) {
            material = document_.materials[*sources.begin()].material;
            material.sources.assign_range(sources);
        }
        const Index first_equal = face == no_index ? no_index : document_.materials[face].first_equal;
        material.look = first_alike.try_emplace(first_equal, number).first->second;
    }
    for (auto& [key, levels] : surfaces_) {
        LodGroup& group = model.groups.emplace_back(LodGroup{.authored = key.second, .object = key.first});
        for (std::size_t level = 0; level < level_count; ++level) {
            for (auto& [face, surface] : levels[level]) {
                surface.material = numbers[face];
                group.levels[level].push_back(std::move(surface));
            }
        }
    }
    return model;
}

}  // namespace meshsmith::gltf
