#include "mesh/formats/gltf/model_builder.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::gltf {

Index ModelBuilder::first_on_face(Index source_material) const {
    return source_material == no_index ? no_index : document_.materials[source_material].first_on_face;
}

void ModelBuilder::note_colours(Index source_material, const VertexColours& colours) {
    palettes_[first_on_face(source_material)].add(colours);
    sources_[first_on_face(source_material)].insert(source_material);
}

void ModelBuilder::settle_colours() {
    // Every eight faces are another prim, and more land impact.
    std::size_t spare_faces = 64;
    for (auto& [material, palette] : palettes_) {
        const std::size_t extra = std::max<std::size_t>(palette.size(), 1) - 1;
        if (extra <= spare_faces) {
            spare_faces -= extra;
        } else {
            palette.give_up();
        }
    }
}

void ModelBuilder::add(const Placement& placement, Index source_material, Surface surface,
                       const VertexColours& colours) {
    const Index material = first_on_face(source_material);
    for (auto& [tint, piece] : palettes_[material].split(std::move(surface), colours)) {
        numbers_[{material, tint}] = no_index;
        Surface& whole =
            surfaces_[{placement.object, placement.authored.to_ulong()}][placement.level][{material, tint}];
        if (whole.triangles.empty()) {
            whole = std::move(piece);
        } else {
            append(whole, piece);
        }
    }
}

Material ModelBuilder::material_of(Index first) const {
    if (first == no_index) return {};
    const std::set<Index>& sources = sources_.at(first);
    Material material = document_.materials[*sources.begin()].material;
    material.sources.assign_range(sources);
    return material;
}

Model ModelBuilder::finish(const ReferenceBox& box, Findings& warnings) {
    Model model{.box = box, .images = document_.images};
    std::map<Look, Index> first_alike;
    for (auto& [look, number] : numbers_) {
        number = static_cast<Index>(model.materials.size());
        const auto& [source, tint] = look;
        Material& material = model.materials.emplace_back(material_of(source));
        material.colour *= colour_of(tint);
        const Index first_equal = source == no_index ? no_index : document_.materials[source].first_equal;
        material.look = first_alike.try_emplace({first_equal, tint}, number).first->second;
    }
    for (auto& [key, levels] : surfaces_) {
        LodGroup& group = model.groups.emplace_back(LodGroup{.authored = key.second, .object = key.first});
        for (std::size_t level = 0; level < level_count; ++level) {
            for (auto& [look, surface] : levels[level]) {
                surface.material = numbers_[look];
                group.levels[level].push_back(std::move(surface));
            }
        }
    }
    report_changes(warnings);
    return model;
}

void ModelBuilder::report_changes(Findings& warnings) const {
    for (const auto& [first, sources] : sources_) {
        if (!palettes_.at(first).is_faithful()) {
            report(warnings, {.code = Code::vertex_colours_ignored,
                              .message = "A viewer has no vertex colours. These blend, or are too many to be faces of "
                                         "their own, so it shows their average.",
                              .where = place_of(material_of(first)),
                              .remedy = "Bake the colours into a texture."});
        }
    }
}

}  // namespace meshsmith::gltf
