#include "import/reader/materials/materials.hpp"

#include <assimp/commonMetaData.h>
#include <assimp/scene.h>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/materials/maps.hpp"
#include "mesh/formats/gltf/materials.hpp"

namespace meshsmith::import {
namespace {

/// What the meshes of one material have.
struct MaterialUsers {
    bool exist = false;
    bool are_painted = true;  ///< Each has vertex colours that are not all white.
    unsigned uv_sets = 0;     ///< The most that any has.
};

std::vector<MaterialUsers> users_by_material(const aiScene& scene) {
    std::vector<MaterialUsers> all(scene.mNumMaterials);
    for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
        if (mesh->mMaterialIndex >= all.size()) continue;
        MaterialUsers& users = all[mesh->mMaterialIndex];
        users.exist = true;
        users.uv_sets = std::max(users.uv_sets, mesh->GetNumUVChannels());
        users.are_painted &= mesh->HasVertexColors(0) &&
                             std::ranges::any_of(std::span(mesh->mColors[0], mesh->mNumVertices),
                                                 [](const aiColor4D& c) { return std::min({c.r, c.g, c.b}) < 1; });
    }
    return all;
}

ExporterConventions conventions_of(const aiScene& scene, Format format, std::span<const std::string> libraries,
                                   SideFiles& side_files) {
    aiString program;
    if (scene.mMetaData != nullptr) scene.mMetaData->Get(AI_METADATA_SOURCE_GENERATOR, program);
    return {format, lower_case(program.C_Str()), read_mtl_library(libraries),
            read_wrapping(side_files.model(), format)};
}

void fit_to_users(SourceMaterial& described, const MaterialUsers& users) {
    for (std::optional<TextureUse>* use : described.uses())
        // Where a DAE does not bind a set, assimp takes its number from a name such as "CHANNEL1".
        if (*use && (*use)->placement.uv_set >= users.uv_sets) (*use)->placement.uv_set = 0;

    // Vertex colours take the place of an exporter's grey or black, but in glTF it would darken them.
    Vec4& colour = described.plain.colour;
    const bool is_stock = colour.x == colour.y && colour.y == colour.z && (colour.x == 0 || colour.x > 0.2F);
    if (users.are_painted && is_stock) colour = Vec4(Vec3(1), colour.w);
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

std::vector<AddedMaterial> add_materials(gltf::Draft& draft, const aiScene& scene, Format format,
                                         std::span<const std::string> libraries, SideFiles& side_files,
                                         Findings& warnings) {
    const ExporterConventions conventions = conventions_of(scene, format, libraries, side_files);
    const std::vector<MaterialUsers> users = users_by_material(scene);
    TextureStore textures(draft, scene, side_files, warnings);
    std::vector<AddedMaterial> added(scene.mNumMaterials);
    std::vector<std::string> extensions;
    std::map<std::string_view, std::vector<std::string>> names_by_loss;
    // A level of detail adds its materials to a draft that has the model's.
    const JsonDocument earlier = parse_json(draft.json.compact()).value();
    textures.note_existing_images(earlier.root);
    auto count = static_cast<Index>(earlier.root["materials"].items().size());
    for (std::size_t i = 0; i < added.size(); ++i) {
        if (!users[i].exist) continue;
        SourceMaterial described = describe(*scene.mMaterials[i], conventions);
        described.plain.sources = {count++};
        fit_to_users(described, users[i]);
        const Material material = with_maps(described, textures);
        Json json = json_of(material, textures, extensions);
        added[i] = {.index = static_cast<Index>(append(draft.json["materials"], std::move(json))),
                    .is_textured = is_textured(material)};
        for (const std::optional<Map>& map : material.maps)
            if (map) added[i].uv_set = std::max(added[i].uv_set, map->uv_set);
        for (const std::string_view loss : described.losses) names_by_loss[loss].push_back(in_quotes(material.name));
    }
    for (const std::string& extension : extensions)
        if (Json& used = draft.json["extensionsUsed"]; !used.compact().contains(extension)) used.push_back(extension);
    report_losses(names_by_loss, warnings);
    return added;
}

}  // namespace meshsmith::import
