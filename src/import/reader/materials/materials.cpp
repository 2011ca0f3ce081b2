#include "import/reader/materials/materials.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/materials/maps.hpp"
#include "mesh/formats/gltf/materials.hpp"

namespace meshsmith::import {
namespace {

void bring_into_range(SourceMaterial& source) {
    Material& plain = source.plain;
    plain.name = valid_utf8(plain.name);
    plain.colour = glm::clamp(plain.colour, 0.0F, 1.0F);
    plain.metallic = std::clamp(plain.metallic, 0.0F, 1.0F);
    plain.roughness = std::clamp(plain.roughness, 0.0F, 1.0F);
    plain.emissive = glm::max(plain.emissive, 0.0F);
    source.glow = glm::max(source.glow, 0.0F);
}

/// Numbers the UV sets that the maps name, and returns their names. A name that the mesh lacks means its first set.
std::vector<std::string> number_uv_sets(SourceMaterial& source, const MaterialUsage& usage) {
    std::vector<std::string> names;
    for (std::optional<TextureUse>* use : source.uses()) {
        if (!*use) continue;
        std::string name = (*use)->uv_set;
        if (!std::ranges::contains(usage.uv_sets, name)) name = usage.uv_sets.empty() ? "" : usage.uv_sets.front();
        if (!std::ranges::contains(names, name)) names.push_back(name);
        (*use)->placement.uv_set = static_cast<Index>(std::ranges::find(names, name) - names.begin());
    }
    return names;
}

/// These formats do not multiply a material by vertex colours, as glTF does. Scanners leave unused ones beside a
/// texture, so the colours show only in place of the grey or black that an exporter gives a material of its own.
bool shows_vertex_colours(const Material& material) {
    const Vec4& colour = material.colour;
    const bool is_grey = largest(Vec3(colour)) - mean(colour) < 0.01F;
    return !material.map(Slot::colour) && is_grey && (colour.x == 0 || colour.x > 0.1F);
}

Json json_of(Material material, TextureStore& textures, std::vector<std::string>& extensions) {
    for (std::optional<Map>& map : material.maps)
        if (map) map->image = textures.texture_for(*map);
    Json json = gltf::material_json(material, extensions);
    const auto name_uv_set = [&](Slot slot, Json& owner, std::string_view key) {
        if (const auto& map = material.map(slot); map && map->uv_set != 0) owner[key]["texCoord"] = map->uv_set;
    };
    name_uv_set(Slot::colour, json["pbrMetallicRoughness"], "baseColorTexture");
    name_uv_set(Slot::metal_rough, json["pbrMetallicRoughness"], "metallicRoughnessTexture");
    name_uv_set(Slot::normal, json, "normalTexture");
    name_uv_set(Slot::occlusion, json, "occlusionTexture");
    name_uv_set(Slot::emissive, json, "emissiveTexture");
    if (material.map(Slot::normal) && material.normal_scale != 1)
        json["normalTexture"]["scale"] = material.normal_scale;
    return json;
}

/// One warning for each kind, as an exporter gives every material the same.
void report_losses(const std::map<std::string_view, std::vector<std::string>>& names_by_loss, Findings& warnings) {
    for (const auto& [loss, names] : names_by_loss)
        report(warnings, {.code = Code::material_approximated,
                          .message = concat(names.size() == 1 ? "In the material " : "In the materials ", listed(names),
                                            ", ", loss, "."),
                          .remedy = "If it looks wrong, give it a PBR material and export it as glTF."});
}

}  // namespace

std::vector<AddedMaterial> add_materials(gltf::Draft& draft, std::vector<SourceMaterial> materials,
                                         std::span<const MaterialUsage> usage, SideFiles& side_files,
                                         Findings& warnings) {
    TextureStore textures(draft, side_files, warnings);
    std::vector<AddedMaterial> added(materials.size());
    std::vector<std::string> extensions;
    std::map<std::string_view, std::vector<std::string>> names_by_loss;
    for (Index i = 0, count = 0; i < added.size(); ++i) {
        if (!usage[i].is_used) continue;
        SourceMaterial& source = materials[i];
        source.plain.sources = {count++};
        bring_into_range(source);
        added[i].uv_sets = number_uv_sets(source, usage[i]);
        Material material = with_maps(source, textures);
        if (!is_textured(material)) added[i].uv_sets.clear();
        if (is_textured(material) && usage[i].lacks_uvs)
            report(warnings, {.code = Code::missing_uvs,
                              .message = concat("A mesh has no UVs, so the texture of ", in_quotes(material.name),
                                                " shows as one flat colour."),
                              .remedy = "Unwrap the mesh, and export it with its UVs."});
        added[i].shows_vertex_colours = shows_vertex_colours(material);
        if (added[i].shows_vertex_colours && usage[i].is_painted) material.colour = Vec4(Vec3(1), material.colour.w);
        material.double_sided |= usage[i].is_sheet;
        Json json = json_of(material, textures, extensions);
        added[i].index = static_cast<Index>(append(draft.json["materials"], std::move(json)));
        for (const std::string_view loss : source.losses) names_by_loss[loss].push_back(in_quotes(material.name));
    }
    if (!extensions.empty()) draft.json["extensionsUsed"] = extensions;
    report_losses(names_by_loss, warnings);
    return added;
}

}  // namespace meshsmith::import
