#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

/// VRM 0.x lists its bones, and 1.0 keys them by name.
Json bones_of(JsonView human_bones, std::size_t nodes) {
    auto named = human_bones.members();
    for (const JsonView& bone : human_bones.items())
        if (const auto name = bone["bone"].text()) named.emplace_back(*name, bone);
    Json bones = Json::object();
    for (const auto& [name, bone] : named)
        if (const auto node = index_in(bone["node"], nodes)) bones[name] = *node;
    return bones;
}

/// VRM 1.0 marks each material. VRM 0.x has a list of its own, in the same order and with the same names.
Indices mtoon_materials(JsonView root) {
    const std::vector<JsonView> materials = root["materials"].items();
    const std::vector<JsonView> shaders = root["extensions"]["VRM"]["materialProperties"].items();
    std::map<std::string_view, JsonView> by_name;
    for (const JsonView& shader : shaders) by_name.emplace(shader["name"].text().value_or(""), shader);
    Indices found;
    for (std::size_t i = 0; i < materials.size(); ++i) {
        const JsonView shader =
            shaders.size() == materials.size() ? shaders[i] : by_name[materials[i]["name"].text().value_or("")];
        if (materials[i]["extensions"]["VRMC_materials_mtoon"].exists() ||
            shader["shader"].text().value_or("").contains("MToon"))
            found.insert(i);
    }
    return found;
}

}  // namespace

bool faces_backwards(JsonView root) {
    return root["extensions"]["VRM"].exists() && !root["extensions"]["VRMC_vrm"].exists() &&
           !root["extras"]["meshsmithHumanoid"].exists();
}

void light_mtoon_materials(Asset& asset) {
    const Indices mtoon = mtoon_materials(asset.root());
    if (mtoon.empty()) return;
    for (const std::size_t index : mtoon) {
        Json& material = asset.json["materials"].at(index);
        if (material.contains("extensions") && material["extensions"].is_object()) {
            material["extensions"].erase("KHR_materials_unlit");
            if (material["extensions"].empty()) material.erase("extensions");
        }
        // MToon has no metal and no highlights, whatever the exporter left in their place.
        Json& pbr = material["pbrMetallicRoughness"];
        if (!pbr.is_object()) pbr = Json::object();
        pbr["metallicFactor"] = 0;
        pbr["roughnessFactor"] = 1;
        pbr.erase("metallicRoughnessTexture");
    }
    // It ignores vertex colours too.
    each_primitive(asset, [&](JsonView primitive, Json& edited, const std::string&) {
        if (mtoon.contains(primitive["material"].whole_number().value_or(no_index)))
            edited["attributes"].erase("COLOR_0");
    });
    note_change(
        asset,
        {.code = Code::material_approximated,
         .message = "A viewer has no toon shading, so the MToon materials are lit as matt surfaces, without outlines.",
         .found = figure(mtoon.size())});
    refresh(asset);
}

void keep_vrm_humanoid(Asset& asset) {
    const JsonView root = asset.root();
    const std::string_view source = root["extensions"]["VRMC_vrm"].exists() ? "VRMC_vrm" : "VRM";
    const JsonView vrm = root["extensions"][source];
    if (!vrm.exists()) return;
    if (root["extras"].exists() && !root["extras"].is_object())
        asset.json["extras"] = Json::object({{"original", root["extras"].copy()}});
    asset.json["extras"]["meshsmithHumanoid"] =
        Json::object({{"version", 1},
                      {"source", source},
                      {"bones", bones_of(vrm["humanoid"]["humanBones"], root["nodes"].items().size())}});
    if (vrm["meta"].is_object()) {
        Json meta = vrm["meta"].copy();
        // The thumbnail goes with the extension, so its index would be wrong.
        for (const std::string_view thumbnail : {"texture", "thumbnailImage"}) meta.erase(thumbnail);
        asset.json["extras"]["meshsmithVrmMeta"] = std::move(meta);
    }
    note_change(asset, {.code = Code::file_repaired,
                        .message = "The VRM's humanoid map, author and licence were moved to the GLB's extras.",
                        .where = concat("/extensions/", source)});
    refresh(asset);
}

}  // namespace meshsmith::import::repairs
