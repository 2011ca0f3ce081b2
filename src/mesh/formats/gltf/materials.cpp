#include "mesh/formats/gltf/materials.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace meshsmith::gltf {
namespace {

/// The map of each texture. One without an image has none, and is drawn as if it were absent.
using Textures = std::vector<std::optional<Map>>;

Wrap read_wrap(const Fields& sampler, std::string_view key) {
    const std::uint64_t code = sampler.whole_number(key).value_or(10497);
    if (code != 10497 && code != 33071 && code != 33648) sampler.refuse_value(key, "one of glTF's wrapping modes");
    return code == 33071 ? Wrap::clamp : code == 33648 ? Wrap::mirror : Wrap::repeat;
}

Textures read_textures(const Fields& root, std::size_t image_count) {
    const auto samplers = root.read_each("samplers", [](const Fields& sampler) {
        constexpr std::uint64_t nearest = 9728;
        return Map{.wrap = {read_wrap(sampler, "wrapS"), read_wrap(sampler, "wrapT")},
                   .blocky = sampler.whole_number("magFilter") == nearest};
    });
    return root.read_each("textures", [&](const Fields& texture) {
        const Index sampler = texture.index("sampler", samplers.size());
        Map map = sampler == no_index ? Map{} : samplers[sampler];
        map.image = texture.index("source", image_count);
        return map.image == no_index ? std::nullopt : std::optional(map);
    });
}

/// Exporters write factors a little out of range, and clients clamp them.
float read_factor(const Fields& owner, std::string_view key, float fallback, double least = 0, double most = 1) {
    return static_cast<float>(std::clamp(owner.number(key).value_or(fallback), least, most));
}

template <typename Vector>
Vector read_factors(const Fields& owner, std::string_view key, Vector factors, double least = 0, double most = 1) {
    const std::vector<double> values = owner.numbers(key, Vector::length());
    for (int k = 0; k < std::ssize(values); ++k) factors[k] = static_cast<float>(std::clamp(values[k], least, most));
    return factors;
}

constexpr double huge = 1e9;

std::optional<Map> read_map(const Fields& owner, std::string_view key, const Textures& textures) {
    const Fields use = owner.object(key);
    const Index texture = use.require({"index"}) ? use.index("index", textures.size()) : no_index;
    if (texture == no_index || !textures[texture]) return std::nullopt;
    Map map = *textures[texture];
    const Fields transform = use.extension("KHR_texture_transform");
    map.uv_set = static_cast<Index>(std::min<std::uint64_t>(
        transform.whole_number("texCoord").value_or(use.whole_number("texCoord").value_or(0)), 1000));
    map.transform = {.offset = read_factors(transform, "offset", Vec2(0), -huge, huge),
                     .scale = read_factors(transform, "scale", Vec2(1), -huge, huge),
                     .rotation = read_factor(transform, "rotation", 0, -huge, huge)};
    return map;
}

AlphaMode read_alpha_mode(const Fields& material) {
    const std::string_view mode = material.text("alphaMode").value_or("OPAQUE");
    for (const AlphaMode known : {AlphaMode::opaque, AlphaMode::mask, AlphaMode::blend})
        if (mode == to_string(known)) return known;
    material.refuse_value("alphaMode", "OPAQUE, MASK or BLEND");
    return AlphaMode::opaque;
}

/// Exporters often write an extension with values that turn it off.
bool has_effect(std::string_view name, const Fields& extension) {
    const auto is_set = [&](std::string_view key, double off) {
        return std::abs(extension.number(key).value_or(off) - off) > 1e-3;
    };
    if (name == "KHR_materials_anisotropy") return is_set("anisotropyStrength", 0);
    if (name == "KHR_materials_clearcoat") return is_set("clearcoatFactor", 0);
    if (name == "KHR_materials_diffuse_transmission") return is_set("diffuseTransmissionFactor", 0);
    if (name == "KHR_materials_dispersion") return is_set("dispersion", 0);
    if (name == "KHR_materials_ior") return is_set("ior", 1.5);
    if (name == "KHR_materials_iridescence") return is_set("iridescenceFactor", 0);
    if (name == "KHR_materials_sheen") return read_factors(extension, "sheenColorFactor", Vec3(0)) != Vec3(0);
    if (name == "KHR_materials_volume") return is_set("thicknessFactor", 0);
    if (name == "KHR_materials_specular")
        return is_set("specularFactor", 1) ||
               read_factors(extension, "specularColorFactor", Vec3(1), 0, huge) != Vec3(1) ||
               extension.has("specularTexture") || extension.has("specularColorTexture");
    constexpr std::array<std::string_view, 4> never_drawn{"ASOBO_unique_id", "KHR_xmp", "KHR_xmp_json_ld", "MSFT_lod"};
    return !std::ranges::contains(never_drawn, name);
}

void read_extension(std::string_view name, const Fields& extension, const Textures& textures, Material& material) {
    if (name == "KHR_materials_unlit") {
        material.unlit = true;
    } else if (name == "KHR_materials_emissive_strength") {
        material.emissive *= read_factor(extension, "emissiveStrength", 1, 0, huge);
    } else if (name == "KHR_materials_transmission") {
        material.transmission = read_factor(extension, "transmissionFactor", 0);
        material.map(Slot::transmission) = read_map(extension, "transmissionTexture", textures);
    } else if (name == "KHR_materials_pbrSpecularGlossiness") {
        // The core properties beside it are only a fallback.
        material.colour = read_factors(extension, "diffuseFactor", Vec4(1));
        material.specular_glossiness = {.specular = read_factors(extension, "specularFactor", Vec3(1)),
                                        .glossiness = read_factor(extension, "glossinessFactor", 1)};
        material.map(Slot::colour) = read_map(extension, "diffuseTexture", textures);
        material.map(Slot::specular) = read_map(extension, "specularGlossinessTexture", textures);
        material.map(Slot::metal_rough).reset();
    } else {
        if (has_effect(name, extension)) material.other_effects.emplace_back(name.substr(0, 120));
        // Their maps are not used, but a modern client will follow them.
        for (const auto& [key, member] : extension.json().members())
            if (key.ends_with("Texture")) read_map(extension, key, textures);
    }
}

Material read_material(const Fields& fields, const Textures& textures) {
    const Fields pbr = fields.object("pbrMetallicRoughness");
    Material material{.name = fields.name(),
                      .colour = read_factors(pbr, "baseColorFactor", Vec4(1)),
                      .metallic = read_factor(pbr, "metallicFactor", 1),
                      .roughness = read_factor(pbr, "roughnessFactor", 1),
                      .emissive = read_factors(fields, "emissiveFactor", Vec3(0), 0, huge),
                      .alpha_mode = read_alpha_mode(fields),
                      .alpha_cutoff = read_factor(fields, "alphaCutoff", 0.5F, 0, huge),
                      .double_sided = fields.boolean("doubleSided").value_or(false)};
    material.map(Slot::colour) = read_map(pbr, "baseColorTexture", textures);
    material.map(Slot::metal_rough) = read_map(pbr, "metallicRoughnessTexture", textures);
    material.map(Slot::emissive) = read_map(fields, "emissiveTexture", textures);
    material.map(Slot::normal) = read_map(fields, "normalTexture", textures);
    material.map(Slot::occlusion) = read_map(fields, "occlusionTexture", textures);
    if (material.map(Slot::normal))
        material.normal_scale = read_factor(fields.object("normalTexture"), "scale", 1, -huge, huge);
    if (material.map(Slot::occlusion))
        material.occlusion_strength = read_factor(fields.object("occlusionTexture"), "strength", 1);

    const Fields extensions = fields.object("extensions");
    constexpr std::size_t most_extensions = 64;  // Any more, and the gate refuses some by name.
    const auto names = extensions.json().members();
    for (const auto& [name, content] : std::span(names).first(std::min(names.size(), most_extensions)))
        read_extension(name, extensions.object(name), textures, material);

    // Maps that cannot show must not choose the UV set, or be encoded.
    for (const Slot slot : all_slots) {
        const bool silent = (slot != Slot::colour && material.unlit) ||
                            (slot == Slot::emissive && material.emissive == Vec3(0)) ||
                            (slot == Slot::occlusion && material.occlusion_strength == 0) ||
                            (slot == Slot::transmission && material.transmission == 0);
        if (silent) material.map(slot).reset();
    }
    return material;
}

/// Text that is equal for equal definitions, whatever their names, key order or spelling of numbers.
std::string definition_of(JsonView json) {
    if (const auto number = json.number()) return Json(*number).compact();
    if (!json.is_object() && !json.is_array()) return json.copy().compact();
    auto members = json.members();
    std::ranges::stable_sort(members, {}, [](const auto& member) { return member.first; });
    std::string text = "(";
    for (const auto& [key, member] : members)
        if (key != "name") text += concat(Json(key).compact(), definition_of(member), ",");
    for (const JsonView& item : json.items()) text += definition_of(item) + ",";
    return text + ")";
}

}  // namespace

std::vector<MaterialEntry> read_materials(const Fields& root, std::size_t image_count) {
    const Textures textures = read_textures(root, image_count);
    std::map<std::string, Index> first_with_definition;
    std::map<std::pair<Index, std::string>, Index> first_with_name;
    Index index = 0;
    return root.read_each("materials", [&](const Fields& fields) {
        MaterialEntry entry{
            .material = read_material(fields, textures),
            .first_equal = first_with_definition.try_emplace(definition_of(fields.json()), index).first->second,
            .has_lower_levels = fields.json()["extensions"]["MSFT_lod"].exists()};
        // Exporters repeat one material under one name. Blank ones without names can be told apart only by number.
        const bool is_placeholder = entry.material.name.empty() && is_blank(entry.material);
        entry.first_on_face =
            is_placeholder ? index
                           : first_with_name.try_emplace({entry.first_equal, entry.material.name}, index).first->second;
        entry.material.sources = {index++};
        return entry;
    });
}

}  // namespace meshsmith::gltf
