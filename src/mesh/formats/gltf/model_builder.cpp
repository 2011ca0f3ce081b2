#include "mesh/formats/gltf/model_builder.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::gltf {

Index ModelBuilder::first_equal(Index source_material) const {
    return source_material == no_index ? no_index : document_.materials[source_material].first_equal;
}

void ModelBuilder::note_colours(Index source_material, const VertexColours& colours) {
    palettes_[first_equal(source_material)].add(colours);
    sources_[first_equal(source_material)].insert(source_material);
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
    const Index material = first_equal(source_material);
    for (auto& [tint, piece] : palettes_[material].split(std::move(surface), colours)) {
        numbers_[{material, tint}] = no_index;
        Surface& whole = surfaces_[placement.authored.to_ulong()][placement.level][{material, tint}];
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
    for (auto& [look, number] : numbers_) {
        number = static_cast<Index>(model.materials.size());
        model.materials.emplace_back(material_of(look.first)).colour *= colour_of(look.second);
    }
    for (auto& [authored, levels] : surfaces_) {
        LodGroup& group = model.groups.emplace_back(LodGroup{.authored = authored});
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
        if (sources.size() < 2) continue;
        std::vector<std::string> names;
        for (const Index source : sources) {
            const std::string& name = document_.materials[source].material.name;
            names.push_back(name.empty() ? std::to_string(source) : in_quotes(name));
        }
        report(warnings, {.code = Code::materials_merged,
                          .message = concat("Materials ", listed(names), " are equal, so they share one face."),
                          .where = concat("/materials/", *sources.begin()),
                          .remedy = "To texture them separately in the world, give them different colours."});
    }
}

}  // namespace meshsmith::gltf
