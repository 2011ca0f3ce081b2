#include <algorithm>
#include <map>

#include "mesh/formats/gltf/materials.hpp"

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
    add_extension(
        owner[key], "KHR_texture_transform",
        Json::object({{"offset", transform.offset}, {"rotation", transform.rotation}, {"scale", transform.scale}}),
        extensions);
}

/// `material_json`, and what a viewer cannot express.
Json whole_material_json(const Material& material, std::vector<std::string>& extensions) {
    Json json = material_json(material, extensions);
    if (material.map(Slot::normal) && material.normal_scale != 1)
        json["normalTexture"]["scale"] = material.normal_scale;
    if (material.map(Slot::occlusion) && material.occlusion_strength != 1)
        json["occlusionTexture"]["strength"] = material.occlusion_strength;
    if (material.transmission > 0 && !material.unlit) {
        Json content = Json::object({{"transmissionFactor", material.transmission}});
        add_map(content, "transmissionTexture", material.map(Slot::transmission), extensions);
        add_extension(json, "KHR_materials_transmission", std::move(content), extensions);
    }
    if (material.specular_glossiness && !material.unlit) {
        Json content = Json::object({{"diffuseFactor", material.colour},
                                     {"specularFactor", material.specular_glossiness->specular},
                                     {"glossinessFactor", material.specular_glossiness->glossiness}});
        add_map(content, "diffuseTexture", material.map(Slot::colour), extensions);
        add_map(content, "specularGlossinessTexture", material.map(Slot::specular), extensions);
        add_extension(json, "KHR_materials_pbrSpecularGlossiness", std::move(content), extensions);
    }
    // The face's number also keeps blank materials unequal, so that they are not merged on the way back.
    if (!material.sources.empty()) json["extras"]["face"] = material.sources.front();
    return json;
}

Material on_one_uv_set(Material material) {
    const Index uv_set = uv_set_of(material);
    for (const Slot slot : all_slots) {
        if (!material.map(slot) || material.map(slot)->uv_set == uv_set) continue;
        material.map(slot).reset();
        // Factors that are meant to be multiplied by a map would overstate the effect without it.
        if (slot == Slot::emissive) material.emissive = Vec3(0);
        if (slot == Slot::metal_rough) material.metallic = 0;
    }
    return material;
}

/// An image and how it is sampled.
using Texture = std::tuple<Index, std::array<Wrap, 2>, bool>;

Texture texture_of(const Map& map) {
    return {map.image, map.wrap, map.blocky};
}

Json sampler_json(const std::array<Wrap, 2>& wrap, bool blocky) {
    const auto code = [](Wrap way) { return way == Wrap::clamp ? 33071 : way == Wrap::mirror ? 33648 : 10497; };
    constexpr int nearest = 9728;
    Json json = Json::object({{"wrapS", code(wrap[0])}, {"wrapT", code(wrap[1])}});
    if (blocky) json["magFilter"] = nearest;
    return json;
}

Json image_json(Draft& draft, const Image& image) {
    const bool is_jpeg = text_of(image.file).starts_with("\xff\xd8");
    return Json::object(
        {{"bufferView", add_view(draft, image.file)}, {"mimeType", is_jpeg ? "image/jpeg" : "image/png"}});
}

}  // namespace

void add_materials(Draft& draft, const Model& model) {
    std::vector<Material> materials;
    std::map<Texture, Index> textures;
    for (const Material& material : model.materials)
        for (const std::optional<Map>& map : materials.emplace_back(on_one_uv_set(material)).maps)
            if (map) textures.try_emplace(texture_of(*map));
    for (Index number = 0; auto& entry : textures) entry.second = number++;

    std::vector<std::string> extensions;
    for (Material& material : materials) {
        for (std::optional<Map>& map : material.maps)
            if (map) map->image = textures.at(texture_of(*map));
        draft.json["materials"].push_back(whole_material_json(material, extensions));
    }
    Json::array_t images;
    for (Index last_image = no_index; const auto& [texture, number] : textures) {
        const auto& [image, wrap, blocky] = texture;
        if (std::exchange(last_image, image) != image) images.push_back(image_json(draft, model.images[image]));
        Json json = Json::object({{"source", images.size() - 1}});
        if (blocky || wrap != Map{}.wrap) json["sampler"] = append(draft.json["samplers"], sampler_json(wrap, blocky));
        draft.json["textures"].push_back(std::move(json));
    }
    if (!images.empty()) draft.json["images"] = std::move(images);
    if (!extensions.empty()) draft.json["extensionsUsed"] = extensions;
}

Json material_json(const Material& material, std::vector<std::string>& extensions) {
    Json json = Json::object();
    if (!material.name.empty()) json["name"] = material.name;
    Json pbr = Json::object({{"baseColorFactor", material.colour},
                             {"metallicFactor", material.metallic},
                             {"roughnessFactor", material.roughness}});
    add_map(pbr, "baseColorTexture", material.map(Slot::colour), extensions);
    add_map(pbr, "metallicRoughnessTexture", material.map(Slot::metal_rough), extensions);
    json["pbrMetallicRoughness"] = pbr;
    add_map(json, "normalTexture", material.map(Slot::normal), extensions);
    add_map(json, "occlusionTexture", material.map(Slot::occlusion), extensions);
    add_map(json, "emissiveTexture", material.map(Slot::emissive), extensions);

    const float strength = std::max(largest(material.emissive), 1.0F);
    if (material.emissive != Vec3(0)) json["emissiveFactor"] = material.emissive / strength;
    if (strength > 1)
        add_extension(json, "KHR_materials_emissive_strength", Json::object({{"emissiveStrength", strength}}),
                      extensions);
    if (material.alpha_mode != AlphaMode::opaque) json["alphaMode"] = to_string(material.alpha_mode);
    if (material.alpha_mode == AlphaMode::mask) json["alphaCutoff"] = material.alpha_cutoff;
    if (material.double_sided) json["doubleSided"] = true;
    if (material.unlit) add_extension(json, "KHR_materials_unlit", Json::object(), extensions);
    return json;
}

void add_textures(Json& document, Json::array_t images, const std::vector<std::string>& extensions) {
    for (std::size_t image = 0; image < images.size(); ++image)
        document["textures"].push_back(Json::object({{"source", image}}));
    if (!images.empty()) document["images"] = std::move(images);
    if (!extensions.empty()) document["extensionsUsed"] = extensions;
}

}  // namespace meshsmith::gltf
