#include <algorithm>

#include "formats/gltf/materials.hpp"

namespace meshsmith::gltf {
namespace {

void add_extension(Json& owner, const std::string& name, Json content, std::vector<std::string>& extensions) {
    owner["extensions"][name] = std::move(content);
    if (!std::ranges::contains(extensions, name)) extensions.push_back(name);
}

void add_map(Json& owner, std::string_view key, const std::optional<Map>& map, std::vector<std::string>& extensions) {
    if (!map) return;
    owner[key]["index"] = map->image;
    const UvTransform& transform = map->transform;
    if (transform == UvTransform{}) return;
    add_extension(owner[key], "KHR_texture_transform",
                  Json::object({{"offset", Json::vector(transform.offset)},
                                {"rotation", transform.rotation},
                                {"scale", Json::vector(transform.scale)}}),
                  extensions);
}

}  // namespace

Json material_json(const Material& material, std::vector<std::string>& extensions) {
    Json json = Json::object();
    if (!material.name.empty()) json["name"] = material.name;
    Json pbr = Json::object({{"baseColorFactor", Json::vector(material.colour)},
                             {"metallicFactor", material.metallic},
                             {"roughnessFactor", material.roughness}});
    add_map(pbr, "baseColorTexture", material.map(Slot::colour), extensions);
    add_map(pbr, "metallicRoughnessTexture", material.map(Slot::metal_rough), extensions);
    json["pbrMetallicRoughness"] = pbr;
    add_map(json, "normalTexture", material.map(Slot::normal), extensions);
    add_map(json, "occlusionTexture", material.map(Slot::occlusion), extensions);
    add_map(json, "emissiveTexture", material.map(Slot::emissive), extensions);

    const float strength = std::max(largest(material.emissive), 1.0F);
    if (material.emissive != Vec3(0)) json["emissiveFactor"] = Json::vector(material.emissive / strength);
    if (strength > 1)
        add_extension(json, "KHR_materials_emissive_strength", Json::object({{"emissiveStrength", strength}}),
                      extensions);
    if (material.alpha_mode != AlphaMode::opaque)
        json["alphaMode"] = material.alpha_mode == AlphaMode::mask ? "MASK" : "BLEND";
    if (material.alpha_mode == AlphaMode::mask) json["alphaCutoff"] = material.alpha_cutoff;
    if (material.double_sided) json["doubleSided"] = true;
    if (material.unlit) add_extension(json, "KHR_materials_unlit", Json::object(), extensions);
    return json;
}

void add_textures(Json& document, Json::Array images, const std::vector<std::string>& extensions) {
    for (std::size_t image = 0; image < images.size(); ++image)
        document["textures"].push(Json::object({{"source", image}}));
    if (!images.empty()) document["images"] = std::move(images);
    if (!extensions.empty()) document["extensionsUsed"] = Json::array_of(extensions);
}

}  // namespace meshsmith::gltf
