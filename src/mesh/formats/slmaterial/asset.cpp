#include "mesh/formats/slmaterial/asset.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/materials.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "mesh/formats/llsd/document.hpp"

namespace meshsmith::slmaterial {
namespace {

constexpr std::string_view asset_type = "GLTF 2.0";
constexpr std::string_view save_again = "Copy the asset again, or save the material again in a viewer.";
constexpr std::size_t max_asset_bytes = 1 << 16;  // A viewer writes at most 2,048 bytes of JSON.

Asset refuse(Verdict& verdict, std::string_view fault) {
    report(verdict.refusals, {.code = Code::malformed_material,
                              .message = concat("A viewer cannot read the material: ", fault, "."),
                              .remedy = std::string(save_again)});
    return {};
}

void warn(Verdict& verdict, std::string message) {
    report(verdict.warnings, {.code = Code::material_quirk, .message = std::move(message), .where = "/materials/0"});
}

/// A viewer takes a transform's numbers only if they are spelled as reals.
void drop_integer_transforms(JsonView use, std::string_view key, std::optional<Map>& map, Verdict& verdict) {
    if (!map) return;
    const JsonView transform = use["extensions"]["KHR_texture_transform"];
    const UvTransform written = map->transform;
    if (std::ranges::any_of(transform["offset"].items(), &JsonView::is_integer)) map->transform.offset = Vec2(0);
    if (std::ranges::any_of(transform["scale"].items(), &JsonView::is_integer)) map->transform.scale = Vec2(1);
    if (transform["rotation"].is_integer()) map->transform.rotation = 0;
    if (map->transform != written)
        warn(
            verdict,
            concat("The transform of ", key,
                   " has whole numbers without a decimal point. A viewer ignores those, and so does this conversion."));
}

/// The material without what a viewer ignores, so that it is read as one would read it.
Json viewers_part(JsonView material, Verdict& verdict) {
    Json kept = material.copy();
    if (!material["extensions"].members().empty())
        warn(verdict, "The material has extensions. A viewer ignores them, and so does this conversion.");
    kept.erase("extensions");
    kept.erase("occlusionTexture");
    return kept;
}

Asset read_gltf(JsonView original, Verdict& verdict) {
    const std::vector<JsonView> materials = original["materials"].items();
    if (!original["asset"]["version"].text() || materials.empty() || !materials[0].is_object())
        return refuse(verdict, "its glTF has no asset version or no material");
    Json document =
        Json::object({{"materials", Json::array({viewers_part(materials[0], verdict)})}, {"textures", Json::array()}});
    for (const JsonView& texture : original["textures"].items())
        document["textures"].push_back(texture["source"].exists() ? Json::object({{"source", texture["source"].copy()}})
                                                                  : Json::object());

    std::vector<std::string> ids;
    for (const JsonView& image : original["images"].items())
        ids.push_back(lower_case(image["uri"].text().value_or("")));
    const JsonDocument parsed = parse_json(document.compact()).value();
    Material material =
        gltf::read_materials(gltf::Fields(parsed.root, "", "", verdict.refusals), ids.size()).front().material;
    for (Finding& refusal : verdict.refusals) refusal.remedy = save_again;

    const JsonView pbr = materials[0]["pbrMetallicRoughness"];
    const std::array<std::tuple<Slot, JsonView, std::string_view>, 4> uses{
        {{Slot::colour, pbr, "baseColorTexture"},
         {Slot::metal_rough, pbr, "metallicRoughnessTexture"},
         {Slot::normal, materials[0], "normalTexture"},
         {Slot::emissive, materials[0], "emissiveTexture"}}};
    for (const auto& [slot, owner, key] : uses) {
        std::optional<Map>& map = material.map(slot);
        if (map && !is_uuid(ids[map->image]))
            warn(verdict, concat("The image of ", key, " is not named by a UUID, so a viewer draws without it."));
        // The null id stands for no texture, where only a transform is set.
        if (map && (!is_uuid(ids[map->image]) || ids[map->image] == null_id)) map.reset();
        if (map) map->uv_set = 0;
        drop_integer_transforms(owner[key], key, map, verdict);
    }
    material.normal_scale = 1;
    material.alpha_cutoff = std::min(material.alpha_cutoff, 1.0F);
    material.sources.clear();
    return make_asset(std::move(material), ids);
}

}  // namespace

Asset make_asset(Material material, std::span<const std::string> texture_ids) {
    Asset asset{.material = std::move(material)};
    asset.material.map(Slot::occlusion) = asset.material.map(Slot::metal_rough);
    for (std::optional<Map>& map : asset.material.maps) {
        if (!map) continue;
        const std::string& id = texture_ids[map->image];
        map->image = static_cast<Index>(std::ranges::find(asset.texture_ids, id) - asset.texture_ids.begin());
        if (map->image == asset.texture_ids.size()) asset.texture_ids.push_back(id);
    }
    return asset;
}

Json gltf_document(const Asset& asset, std::string_view uri_ending) {
    std::vector<std::string> extensions;
    Json document = Json::object({{"asset", Json::object({{"version", "2.0"}})},
                                  {"materials", Json::array({gltf::material_json(asset.material, extensions)})}});
    Json::array_t images;
    for (const std::string& id : asset.texture_ids) images.push_back(Json::object({{"uri", concat(id, uri_ending)}}));
    gltf::add_textures(document, std::move(images), extensions);
    return document;
}

Bytes write_asset(const Asset& asset) {
    const llsd::Map envelope{{"data", {gltf_document(asset, "").compact()}},
                             {"type", {std::string(asset_type)}},
                             {"version", {std::string("1.1")}}};
    // Without the banner a viewer shows a default material, in silence.
    Bytes file;
    append(file, bytes_of(llsd::binary_banner));
    append(file, llsd::format_binary({envelope}));
    return file;
}

bool is_material_asset(ByteView file) {
    const std::string_view start = text_of(file).substr(0, max_asset_bytes);
    const bool has_binary_data_key = start.contains(std::string_view("k\0\0\0\4datas", 10));
    if (start.starts_with(std::string_view("{\0", 2))) return has_binary_data_key;
    if (lower_case(start.substr(0, 100)).contains("llsd")) return has_binary_data_key || start.contains(asset_type);
    return llsd::parse_notation(start).value_or(llsd::Value{})["type"].text() == asset_type;
}

Asset read_asset(ByteView file, Verdict& verdict) {
    if (file.size() > max_asset_bytes) return refuse(verdict, concat("it is over ", counted(max_asset_bytes, "byte")));
    if (text_of(file).starts_with(std::string_view("{\0", 2)))
        return refuse(verdict, "it is binary LLSD without the banner line");
    const llsd::Document envelope = llsd::parse_document(file);
    if (!envelope) return refuse(verdict, envelope.error());
    const std::string_view version = (*envelope)["version"].text();
    if ((*envelope)["type"].text() != asset_type || (version != "1.0" && version != "1.1"))
        return refuse(verdict, concat("its type must be the text \"", asset_type,
                                      "\", and its version the text \"1.0\" or \"1.1\""));
    const auto json = parse_json((*envelope)["data"].text(), 32);
    return json ? read_gltf(json->root, verdict) : refuse(verdict, "its data is not JSON text");
}

}  // namespace meshsmith::slmaterial
