#include "import/reader/materials/description.hpp"

#include <cmath>
#include <numbers>

#include "base/text.hpp"
#include "import/reader/materials/properties.hpp"
#include "import/reader/sources/path_names.hpp"

namespace meshsmith::import {
namespace {

float mean(const Vec3& colour) {
    return (colour.x + colour.y + colour.z) / 3;
}

void set_colour(SourceMaterial& to, const Vec3& colour) {
    to.plain.colour = Vec4(colour, to.plain.colour.w);
}

Vec3 from_srgb(const Vec3& colour) {
    const Vec3 within = glm::clamp(colour, 0.0F, 1.0F);
    return {linear_from_srgb(within.x), linear_from_srgb(within.y), linear_from_srgb(within.z)};
}

/// Programs that light in linear space write their colours so. The rest write what is on the screen.
void take_colours_as_srgb(SourceMaterial& to) {
    set_colour(to, from_srgb(to.plain.colour));
    to.plain.emissive = from_srgb(to.plain.emissive);
    to.tint = from_srgb(to.tint);
}

void prefer(std::optional<TextureUse>& slot, std::optional<TextureUse> use) {
    if (use) slot = std::move(use);
}

/// Walter et al. 2007, "Microfacet models for refraction through rough surfaces": alpha = sqrt(2 / (exponent + 2)).
float roughness_of_phong(float exponent) {
    return std::sqrt(std::sqrt(2 / (std::max(exponent, 0.0F) + 2)));
}

/// Blender writes (1 - roughness) squared, times a figure that depends on the format.
float roughness_of_blender(float exponent, float highest) {
    return 1 - std::sqrt(std::max(exponent, 0.0F) / highest);
}

SourceMaterial describe_phong(const Properties& from) {
    SourceMaterial to{.colour = from.texture(aiTextureType_DIFFUSE),
                      .opacity = from.texture(aiTextureType_OPACITY),
                      .emissive = from.texture(aiTextureType_EMISSIVE),
                      .normal = from.texture(aiTextureType_NORMALS),
                      .bump = from.texture(aiTextureType_HEIGHT),
                      .roughness = from.texture(aiTextureType_SHININESS),
                      .roughness_is_gloss = true};
    Material& plain = to.plain;
    plain.name = valid_utf8(from.source.GetName().C_Str());
    plain.colour = {from.colour("$clr.diffuse").value_or(Vec3(0.8F)), from.number("$mat.opacity").value_or(1)};
    plain.emissive = from.colour("$clr.emissive").value_or(Vec3(0));
    plain.metallic = 0;
    plain.double_sided = from.number("$mat.twosided").value_or(0) != 0;
    if (mean(from.colour("$clr.specular").value_or(Vec3(0))) * from.number("$mat.shinpercent").value_or(1) > 0)
        plain.roughness = roughness_of_phong(from.number("$mat.shininess").value_or(0));
    if (const float strength = from.number("$mat.bumpscaling").value_or(0); strength != 0)
        plain.normal_scale = strength;
    return to;
}

/// The names of a PBR shader's properties in an FBX. An empty name is one that it lacks.
struct Shader {
    std::string prefix, colour, metallic, roughness, emissive, emissive_weight;
    std::string colour_map, metallic_map, roughness_map, emissive_map, normal_map, occlusion_map, opacity_map;
};

void describe_shader(SourceMaterial& to, const Properties& from, const Shader& shader) {
    const auto number = [&](const std::string& name) { return from.number("$raw." + shader.prefix + name); };
    const auto colour = [&](const std::string& name) { return from.colour("$raw." + shader.prefix + name); };
    const auto map = [&](const std::string& name) -> std::optional<TextureUse> {
        if (number(name + "_on") == 0) return std::nullopt;
        return from.fbx_texture(shader.prefix + name);
    };
    const std::optional<Vec3> base = colour(shader.colour);
    if (!base) return;
    set_colour(to, *base);
    to.plain.metallic = number(shader.metallic).value_or(0);
    to.plain.roughness = number(shader.roughness).value_or(to.plain.roughness);
    to.glow = Vec3(number(shader.emissive_weight).value_or(1));
    to.plain.emissive = colour(shader.emissive).value_or(Vec3(0)) * to.glow;
    prefer(to.colour, map(shader.colour_map));
    prefer(to.emissive, map(shader.emissive_map));
    prefer(to.normal, map(shader.normal_map));
    prefer(to.opacity, map(shader.opacity_map));
    to.metallic = map(shader.metallic_map);
    to.roughness = map(shader.roughness_map);
    to.roughness_is_gloss = false;
    to.occlusion = map(shader.occlusion_map);
}

void describe_maya_surface(SourceMaterial& to, const Properties& from) {
    describe_shader(to, from,
                    {.prefix = "Maya|",
                     .colour = "baseColor",
                     .metallic = "metalness",
                     .roughness = "specularRoughness",
                     .emissive = "emissionColor",
                     .emissive_weight = "emission",
                     .colour_map = "baseColor",
                     .metallic_map = "metalness",
                     .roughness_map = "specularRoughness",
                     .emissive_map = "emissionColor",
                     .normal_map = "normalCamera",
                     .opacity_map = "opacity"});
    if (const auto opacity = from.colour("$raw.Maya|opacity")) to.plain.colour.w = mean(*opacity);
    if (const float through = from.number("$raw.Maya|transmission").value_or(0); through > 0) {
        constexpr float faintest_glass = 0.2F;
        to.plain.colour.w *= std::max(1 - through, faintest_glass);
        to.losses.emplace_back("refraction became plain transparency");
    }
}

void describe_stingray(SourceMaterial& to, const Properties& from) {
    const std::optional<Vec3> base = from.colour("$clr.base");
    if (!base) return;
    const auto map = [&](const std::string& name, const std::string& switch_key) -> std::optional<TextureUse> {
        if (from.number(switch_key) == 0) return std::nullopt;
        return from.fbx_texture("Maya|TEX_" + name + "_map");
    };
    set_colour(to, *base);
    to.plain.metallic = from.number("$mat.metallicFactor").value_or(0);
    to.plain.roughness = from.number("$mat.roughnessFactor").value_or(1);
    to.glow = Vec3(from.number("$mat.emissiveIntensity").value_or(1));
    to.plain.emissive = from.colour("$raw.Maya|emissive").value_or(to.plain.emissive) * to.glow;
    to.plain.colour.w = from.number("$raw.Maya|opacity").value_or(1);
    to.colour = map("color", "$mat.useColorMap");
    to.metallic = map("metallic", "$mat.useMetallicMap");
    to.roughness = map("roughness", "$mat.useRoughnessMap");
    to.roughness_is_gloss = false;
    to.emissive = map("emissive", "$mat.useEmissiveMap");
    to.normal = map("normal", "$raw.Maya|use_normal_map");
    to.occlusion = map("ao", "$mat.useAOMap");
    if (from.number("$raw.Maya|use_opacity_map").value_or(0) != 0) to.opacity = to.colour;
}

void describe_max(SourceMaterial& to, const Properties& from) {
    describe_shader(to, from,
                    {.prefix = "3dsMax|Parameters|",
                     .colour = "base_color",
                     .metallic = "metalness",
                     .roughness = "roughness",
                     .emissive = "emit_color",
                     .emissive_weight = "emission",
                     .colour_map = "base_color_map",
                     .metallic_map = "metalness_map",
                     .roughness_map = "roughness_map",
                     .emissive_map = "emit_color_map",
                     .normal_map = "bump_map",
                     .opacity_map = "cutout_map"});
    const std::string surface = from.number("$raw.3dsMax|main|glossiness") ? "glossiness" : "roughness";
    describe_shader(to, from,
                    {.prefix = "3dsMax|main|",
                     .colour = "basecolor",
                     .metallic = "metalness",
                     .roughness = surface,
                     .emissive = "emit_color",
                     .colour_map = "base_color_map",
                     .metallic_map = "metalness_map",
                     .roughness_map = surface + "_map",
                     .emissive_map = "emit_color_map",
                     .normal_map = "norm_map",
                     .occlusion_map = "ao_map",
                     .opacity_map = "opacity_map"});
    to.plain.normal_scale = from.number("$raw.3dsMax|main|bump_map_amt").value_or(to.plain.normal_scale);
    if (from.number("$raw.3dsMax|main|useGlossiness") == 1 ||
        from.number("$raw.3dsMax|Parameters|roughness_inv") == 1) {
        to.plain.roughness = 1 - to.plain.roughness;
        to.roughness_is_gloss = true;
    }
    if (from.number("$raw.3dsMax|settings|normal_flip_green") == 1 ||
        from.number("$raw.3dsMax|settings|normal_flip_red") == 1)
        to.losses.emplace_back("the normal map's channels are not flipped as asked");
}

/// Blender writes its Principled shader into Phong's properties. Anywhere else, reflection does not mean metal.
void describe_blender_fbx(SourceMaterial& to, const Properties& from) {
    to.plain.roughness = roughness_of_blender(from.number("$mat.shininess").value_or(20), 100);
    to.plain.metallic = from.number("$mat.reflectivity").value_or(0);
    to.metallic = from.texture(aiTextureType_METALNESS);
    to.roughness_is_gloss = false;
    to.glow = Vec3(std::max(largest(to.plain.emissive), 1.0F));
}

void describe_dae(SourceMaterial& to, const Properties& from, const std::string& program) {
    const std::optional<float> shading = from.number("$mat.shadingm");
    // A Lambert effect has no highlight, but assimp gives it one.
    if (shading == float{aiShadingMode_Gouraud}) to.plain.roughness = 1;
    if (shading == float{aiShadingMode_NoShading}) {
        to.plain.unlit = true;
        if (!to.colour) set_colour(to, to.plain.emissive);
        if (!to.colour) to.colour = to.emissive;
        to.plain.emissive = Vec3(0);
        to.emissive.reset();
    }
    constexpr std::array<std::string_view, 5> linear_programs{"blender", "maya", "fbx", "max", "houdini"};
    if (std::ranges::none_of(linear_programs, [&](std::string_view name) { return program.contains(name); }))
        take_colours_as_srgb(to);
}

void take_mtl_maps(SourceMaterial& to, const MtlMaterial& mtl, bool is_blender) {
    const auto use = [&](std::initializer_list<std::string_view> keywords) {
        return mtl.map(keywords).transform([](const MtlMap& map) {
            const Wrap wrap = map.clamps ? Wrap::clamp : Wrap::repeat;
            return TextureUse{map.file, {.transform = with_v_down(map.scale, 0, map.offset), .wrap = {wrap, wrap}}};
        });
    };
    to.colour = use({"map_kd"});
    to.opacity = use({"map_d", "map_opacity"});
    to.emissive = use({"map_ke", "map_emissive"});
    to.normal = use({"norm", "map_kn", "map_normal"});
    to.bump = use({"map_bump", "bump"});
    to.roughness = use({"map_pr", "map_ns"});
    to.roughness_is_gloss = !is_blender && !mtl.map({"map_pr"});
    to.metallic = is_blender ? use({"map_pm", "map_refl", "refl"}) : use({"map_pm"});
    to.occlusion = use({"map_ao"});
    if (const auto relief = mtl.map({"norm", "map_kn", "map_normal", "map_bump", "bump"}))
        to.plain.normal_scale = relief->bump_multiplier;
}

float opacity_of(const MtlMaterial& mtl) {
    if (const auto dissolve = mtl.number("d")) return *dissolve;
    // Some programs mean opacity by `Tr`, and write 1 for everything.
    if (const auto clarity = mtl.number("tr")) return *clarity >= 1 ? 1 : 1 - *clarity;
    // Maya writes only a filter.
    const float filter = mtl.number("tf").value_or(1);
    return mtl.number("illum") == 4 && filter > 0 ? filter : 1;
}

void describe_mtl(SourceMaterial& to, const Properties& from, const MtlMaterial& mtl) {
    const bool is_blender = mtl.heading.contains("blender");
    if (!mtl.statements.empty()) {
        take_mtl_maps(to, mtl, is_blender);
        to.plain.colour.w = opacity_of(mtl);
    }
    if (is_blender) {
        const bool is_older = mtl.heading.contains("blender mtl");
        if (const auto exponent = mtl.number("ns"))
            to.plain.roughness = roughness_of_blender(*exponent, is_older ? 900 : 1000);
        if (mtl.number("illum") == 3 || mtl.number("illum") == 6) to.plain.metallic = mtl.number("ka").value_or(0);
        to.glow = Vec3(std::max(largest(to.plain.emissive), 1.0F));
    } else {
        // `Kd` multiplies its map, but a grey one is what the exporter had before the map took its place.
        const Vec3 diffuse = to.plain.colour;
        if (largest(diffuse) - mean(diffuse) > 0.01F) to.tint = diffuse;
        take_colours_as_srgb(to);
        if (to.plain.emissive != Vec3(0)) to.glow = to.plain.emissive;
    }
    to.plain.roughness = from.number("$mat.roughnessFactor").value_or(to.plain.roughness);
    to.plain.metallic = from.number("$mat.metallicFactor").value_or(to.plain.metallic);
    if (mtl.number("ps") > 0 || mtl.number("pc") > 0 || mtl.number("aniso") > 0)
        to.losses.emplace_back("sheen, clear coat or anisotropy is left out");
}

void note_unused_maps(SourceMaterial& to, const Properties& from) {
    const auto note = [&](aiTextureType type, std::string_view loss) {
        const std::optional<TextureUse> use = from.texture(type);
        // Exporters repeat the colour map in other slots.
        const auto is_same = [&](const std::optional<TextureUse>& kept) {
            return kept && kept->reference == use->reference;
        };
        if (use && !is_same(to.colour) && !is_same(to.metallic) && !std::ranges::contains(to.losses, loss))
            to.losses.push_back(loss);
    };
    for (const aiTextureType type :
         {aiTextureType_SPECULAR, aiTextureType_MAYA_SPECULAR, aiTextureType_MAYA_SPECULAR_COLOR})
        note(type, "the specular map is left out");
    for (const aiTextureType type : {aiTextureType_AMBIENT, aiTextureType_LIGHTMAP})
        note(type, "the ambient map is left out");
    note(aiTextureType_REFLECTION, "the reflection map is left out");
    note(aiTextureType_DISPLACEMENT, "the displacement map is left out");
    note(aiTextureType_SHEEN, "sheen, clear coat or anisotropy is left out");
    if (!to.metallic && !from.number("$mat.useMetallicMap"))
        note(aiTextureType_METALNESS, "the reflection map is left out");
    for (const aiTextureType type : {aiTextureType_DIFFUSE, aiTextureType_OPACITY, aiTextureType_EMISSIVE,
                                     aiTextureType_NORMALS, aiTextureType_HEIGHT}) {
        if (from.source.GetTextureCount(type) < 2) continue;
        to.losses.emplace_back("only the first layer of a layered texture is kept");
        break;
    }
}

void take_wrapping(SourceMaterial& to, const Wrapping& wrapping) {
    for (std::optional<TextureUse>* use : to.uses()) {
        if (!*use || (*use)->placement.wrap != Map{}.wrap) continue;
        if (const auto stated = wrapping.find(wrapping_key((*use)->reference)); stated != wrapping.end())
            (*use)->placement.wrap = stated->second;
    }
}

void bring_into_range(SourceMaterial& to) {
    Material& plain = to.plain;
    plain.colour = glm::clamp(plain.colour, 0.0F, 1.0F);
    plain.metallic = std::clamp(plain.metallic, 0.0F, 1.0F);
    plain.roughness = std::clamp(plain.roughness, 0.0F, 1.0F);
    plain.emissive = glm::max(plain.emissive, 0.0F);
    to.glow = glm::max(to.glow, 0.0F);
}

}  // namespace

SourceMaterial describe(const aiMaterial& source, const ExporterConventions& conventions) {
    bool is_blender = conventions.program.contains("blender");
    Properties from{.source = source, .inverts_scale = is_blender && conventions.format == Format::fbx};
    // FBX turns textures in degrees, but Blender writes radians, and the other way.
    if (conventions.format == Format::fbx)
        from.radians_per_turn_unit = is_blender ? -1 : std::numbers::pi_v<float> / 180;
    SourceMaterial to = describe_phong(from);

    if (conventions.format == Format::fbx && is_blender) {
        describe_blender_fbx(to, from);
    } else if (conventions.format == Format::fbx) {
        describe_maya_surface(to, from);
        describe_stingray(to, from);
        describe_max(to, from);
    } else if (conventions.format == Format::dae) {
        describe_dae(to, from, conventions.program);
    } else if (conventions.format == Format::obj) {
        const auto stated = conventions.mtl.find(to.plain.name);
        const MtlMaterial mtl = stated == conventions.mtl.end() ? MtlMaterial{} : stated->second;
        is_blender = mtl.heading.contains("blender");
        describe_mtl(to, from, mtl);
    }
    if (to.plain.name == AI_DEFAULT_MATERIAL_NAME && conventions.format != Format::stl) set_colour(to, Vec3(0.8F));

    // Exporters disagree on which end of the scale is clear. Blender's mean what they say.
    if (to.plain.colour.w <= 0 && (!is_blender || to.opacity)) {
        to.plain.colour.w = 1;
        if (!to.opacity) to.losses.emplace_back("an opacity of 0 is taken for an exporter's way of saying opaque");
    }
    if (!is_blender && to.colour && to.colour->placement.transform.rotation != 0)
        to.losses.emplace_back("a texture is turned about its corner, which may not be its pivot");
    take_wrapping(to, conventions.wrapping);
    note_unused_maps(to, from);
    bring_into_range(to);
    return to;
}

}  // namespace meshsmith::import
