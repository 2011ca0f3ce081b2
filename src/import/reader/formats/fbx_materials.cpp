#include "import/reader/formats/fbx_materials.hpp"

#include <algorithm>
#include <numbers>
#include <set>

#include "base/base64.hpp"
#include "base/bytes.hpp"
#include "base/text.hpp"
#include "import/reader/formats/words.hpp"
#include "import/reader/scene/mesh.hpp"

namespace meshsmith::import {
namespace {

using Names = std::initializer_list<std::string_view>;

/// An object's own file names, the relative one first.
std::vector<std::string_view> paths_of(const FbxObject& object) {
    std::vector<std::string_view> paths;
    const auto add = [&](std::string_view path) {
        if (!path.empty() && !std::ranges::contains(paths, path)) paths.push_back(path);
    };
    for (const std::string_view key : {"RelativeFilename", "FileName", "Filename"}) add((*object.record)[key].text());
    // 3ds Max's script nodes and its renderers' bitmaps keep the name as a property.
    for (const auto& [name, property] : object.properties.own())
        if (const std::string lower = lower_case(name); lower.ends_with("|filename") || lower.ends_with("|hdrimapname"))
            add(object.properties.text(name));
    return paths;
}

/// A renderer's name for a setting, such as "3dsMax|main|base_color_map", as its last part in lower case letters.
std::string plain_name(std::string_view property) {
    std::string name = lower_case(property.substr(property.rfind('|') + 1));
    std::erase_if(name, [](char letter) { return letter == '_' || letter == ' '; });
    return name;
}

/// The settings and the textures of one material: either FBX's own, or those that Maya, 3ds Max or a renderer add.
class Shader {
public:
    Shader(const FbxObject& material, const FbxMaterials& reader, bool is_vendors) : properties_(material.properties) {
        for (const auto& [name, record] : material.properties.own())
            if (name.contains('|') == is_vendors) names_.try_emplace(plain_name(name), name);
        for (const auto& [object, property] : material.sources)
            if (!property.empty() && property.contains('|') == is_vendors)
                if (auto use = reader.texture(*object)) textures_.try_emplace(plain_name(property), std::move(*use));
    }

    // Each of these takes the first of the names that the material has.

    [[nodiscard]] std::optional<float> number(Names names) const {
        for (const std::string_view name : names)
            if (const auto found = names_.find(name); found != names_.end() && properties_.number(found->second))
                return sane_float(properties_.number(found->second));
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Vec3> colour(Names names) const {
        for (const std::string_view name : names)
            if (const auto found = names_.find(name); found != names_.end())
                if (const auto rgb = properties_.vector(found->second); rgb && sane_float(largest(glm::abs(*rgb))))
                    return Vec3(*rgb);
        return std::nullopt;
    }

    /// A map may have a switch: "X_on" in 3ds Max, and "use_X" for Stingray's "TEX_X".
    [[nodiscard]] std::optional<TextureUse> texture(Names names) const {
        for (const std::string_view name : names) {
            const auto found = textures_.find(name);
            if (found != textures_.end() && number({concat(name, "on"), concat("use", name.substr(3))}) != 0)
                return found->second;
        }
        return std::nullopt;
    }

private:
    const FbxProperties& properties_;
    std::map<std::string, std::string_view, std::less<>> names_;
    std::map<std::string, TextureUse, std::less<>> textures_;
};

float phong_opacity(const Shader& phong, const FbxProperties& properties) {
    // The SDK works this one out for older readers, and every program agrees on what it means.
    if (const auto opacity = phong.number({"opacity"})) return *opacity;
    const Vec3 filter = as_floats(properties.vector("TransparentColor").value_or(DVec3(0)));
    return is_finite(filter) ? 1 - phong.number({"transparencyfactor"}).value_or(0) * mean(filter) : 1;
}

SourceMaterial read_phong(const FbxObject& material, const Shader& phong) {
    const FbxProperties& properties = material.properties;
    const auto scaled = [&](const std::string& name, float otherwise) {
        const DVec3 colour = properties.vector(name + "Color")
                                 .or_else([&] { return properties.vector(name); })
                                 .value_or(DVec3(otherwise));
        const DVec3 product = colour * properties.number(name + "Factor").value_or(1);
        return sane_float(largest(glm::abs(product))) ? Vec3(product) : Vec3(otherwise);
    };
    SourceMaterial to{.colour = phong.texture({"diffusecolor", "diffuse"}),
                      .opacity = phong.texture({"transparentcolor", "transparencyfactor"}),
                      .emissive = phong.texture({"emissivecolor", "emissivefactor"}),
                      .normal = phong.texture({"normalmap"}),
                      .bump = phong.texture({"bump"}),
                      .roughness = phong.texture({"shininessexponent", "shininess"}),
                      .roughness_is_gloss = true,
                      .unconnected_alpha = UnconnectedAlpha::opacity_if_partly_solid};
    to.plain.name = material.name;
    to.plain.colour = {scaled("Diffuse", 0.8F), to.opacity ? 1 : phong_opacity(phong, properties)};
    to.plain.emissive = scaled("Emissive", 0);
    if (lower_case((*material.record)["ShadingModel"].text()) != "lambert" && mean(scaled("Specular", 0)) > 0)
        to.plain.roughness = roughness_of_phong(phong.number({"shininessexponent", "shininess"}).value_or(20));
    if (const float strength = phong.number({"bumpfactor"}).value_or(0); strength != 0)
        to.plain.normal_scale = strength;
    return to;
}

/// Blender writes its Principled shader into Phong's properties. Anywhere else, reflection does not mean metal.
void read_blenders(SourceMaterial& to, const Shader& phong) {
    to.plain.roughness = roughness_of_blender(phong.number({"shininessexponent", "shininess"}).value_or(20), 100);
    to.plain.metallic = phong.number({"reflectionfactor"}).value_or(0);
    to.metallic = phong.texture({"reflectionfactor"});
    to.roughness_is_gloss = false;
    to.glow = Vec3(std::max(largest(to.plain.emissive), 1.0F));
}

void prefer(std::optional<TextureUse>& slot, std::optional<TextureUse> use) {
    if (use) slot = std::move(use);
}

void read_vendors_roughness(SourceMaterial& to, const Shader& shader) {
    const auto roughness = shader.number({"specularroughness", "baseroughness", "reflroughness", "roughness"});
    const auto gloss = shader.number({"reflectionglossiness", "reflectglossiness", "reflgloss", "glossiness"});
    const auto rough_map =
        shader.texture({"specularroughness", "specularroughnessmap", "specularroughnessshader", "roughnessmap",
                        "texroughnessmap", "baseroughnesstexmap", "reflroughness", "reflroughnessmap"});
    const auto gloss_map = shader.texture(
        {"glossinessmap", "texmapreflectionglossiness", "texmapreflectglossiness", "reflectionglossiness"});
    // A switch can swap the two meanings. In 3ds Max's PBR materials it is 1 for gloss and 2 for roughness.
    const std::optional<float> max_switch = shader.number({"useglossiness"});
    const auto is_gloss = [&](bool is_named_gloss) {
        if (max_switch) return *max_switch == 1;
        return is_named_gloss ? shader.number({"brdfuseroughness", "useroughness"}) != 1
                              : shader.number({"roughnessinv", "roughnessmode"}) == 1;
    };
    // V-Ray's "roughness" is of its diffuse layer, so gloss comes first.
    if (const auto value = gloss ? gloss : roughness)
        to.plain.roughness = is_gloss(gloss.has_value()) ? 1 - *value : *value;
    if (!rough_map && !gloss_map) return;
    to.roughness = gloss_map ? gloss_map : rough_map;
    to.roughness_is_gloss = is_gloss(gloss_map.has_value());
}

void read_vendors_opacity(SourceMaterial& to, const Shader& shader) {
    prefer(to.opacity, shader.texture({"opacity", "opacitymap", "opacityshader", "cutoutmap", "alphamap",
                                       "geometryopacitymap", "texmapopacity", "opacitytexmap", "opacitycolor"}));
    if (shader.number({"useopacitymap"}).value_or(0) != 0) to.opacity = to.colour;
    const auto opacity = shader.colour({"opacity"}).transform(mean).or_else([&] { return shader.number({"opacity"}); });
    to.plain.colour.w = to.opacity ? 1 : opacity.value_or(1);
    const bool transmits = shader.number({"enabletransmission"}) != 0;
    const float through = shader
                              .number({"transmission", "transmissionweight", "transparency", "refrweight",
                                       "levelrefract", "refractionamount"})
                              .value_or(mean(shader.colour({"refraction"}).value_or(Vec3(0)))) *
                          mean(shader.colour({"colorrefract", "refractioncolor"}).value_or(Vec3(1)));
    if (!transmits || through <= 0) return;
    constexpr float faintest_glass = 0.2F;
    to.plain.colour.w *= std::max(1 - through, faintest_glass);
    to.losses.emplace_back("refraction became plain transparency");
}

/// Maya's Standard Surface and Stingray; 3ds Max's Physical, PBR, glTF and OpenPBR materials; and Arnold, V-Ray, Corona
/// and Redshift. Their names for one setting differ, but no two use one name for different things.
void read_vendors(SourceMaterial& to, const Shader& shader) {
    const auto colour = shader.colour({"basecolor", "colordiffuse", "diffusecolor", "diffcolor", "diffuse", "color"});
    const auto colour_map =
        shader.texture({"basecolor", "basecolormap", "basecolorshader", "texcolormap", "texmapdiffuse", "basetexmap",
                        "diffusecolor", "diffusecolormap", "diffcolormap", "diffusemap", "color"});
    if (!colour && !colour_map) return;
    to.set_colour(colour.value_or(to.plain.colour));
    prefer(to.colour, colour_map);
    to.plain.metallic =
        shader
            .number({"metalness", "metallic", "basemetalness", "reflectionmetalness", "reflmetalness", "metalnessmode"})
            .value_or(0);
    to.metallic = shader.texture({"metalness", "metalnessmap", "metalnessshader", "texmetallicmap", "basemetalnessmap",
                                  "texmapmetalness", "reflmetalness", "reflmetalnessmap"});
    read_vendors_roughness(to, shader);
    read_vendors_opacity(to, shader);

    const float strength =
        shader.number({"emission", "emissionweight", "emissiveintensity", "levelselfillum"}).value_or(1);
    const auto glow = shader.colour({"emissioncolor", "emitcolor", "emissive", "selfillumination", "colorselfillum"});
    to.glow = Vec3(strength);
    to.plain.emissive = glow.value_or(Vec3(0)) * strength;
    prefer(to.emissive, shader.texture({"emissioncolor", "emissioncolormap", "emissioncolorshader", "emitcolormap",
                                        "emissionmap", "texemissivemap", "texmapselfillumination", "texmapselfillum"}));
    prefer(to.normal, shader.texture({"normalcamera", "normalmap", "normmap", "normalshader", "texnormalmap",
                                      "geometrynormalmap"}));
    prefer(to.bump, shader.texture({"bumpmap", "texmapbump", "basebumptexmap", "bumpinput", "bumpinputmap"}));
    to.occlusion = shader.texture({"aomap", "texaomap", "ambientocclusionmap"});
    if (to.normal) to.plain.normal_scale = shader.number({"bumpmapamt", "normal"}).value_or(to.plain.normal_scale);
    to.plain.double_sided = shader.number({"doublesided"}) == 1;
    to.plain.unlit = shader.number({"unlit"}) == 1;
    if (shader.number({"normalflipgreen"}) == 1 || shader.number({"normalflipred"}) == 1)
        to.losses.emplace_back("the normal map's channels are not flipped as asked");
}

}  // namespace

FbxMaterials::FbxMaterials(const FbxObjects& objects, bool is_binary, std::string program)
    : program_(std::move(program)) {
    // Of several videos of one file, only one holds its content.
    for (const FbxObject& video : objects.all()) {
        if (video.type != "Video") continue;
        const FbxRecord& content = (*video.record)["Content"];
        Bytes bytes;
        for (std::size_t piece = 0; piece < content.values.size(); ++piece)
            append(bytes, is_binary ? bytes_of(content.text(piece))
                                    : ByteView(decode_base64(content.text(piece)).value_or(Bytes())));
        if (bytes.empty()) continue;
        const auto image = std::make_shared<const Bytes>(std::move(bytes));
        for (const std::string_view path : paths_of(video)) embedded_.try_emplace(path, image);
        if (paths_of(video).empty()) embedded_.try_emplace(video.name, image);
    }
}

std::optional<TextureUse> FbxMaterials::texture(const FbxObject& texture) const {
    // The nearest image upstream stands for the whole network.
    constexpr std::size_t most_nodes = 64;
    std::vector<const FbxObject*> nodes{&texture};
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const FbxObject& node = *nodes[i];
        if (node.type != "Texture" && node.type != "LayeredTexture") continue;
        std::vector<std::string_view> paths = paths_of(node);
        for (const FbxObject* video : node.children("Video")) {
            paths.append_range(paths_of(*video));
            if (paths.empty() && embedded_.contains(video->name)) paths.push_back(video->name);
        }
        for (const FbxLink& link : node.sources)
            if (nodes.size() < most_nodes) nodes.push_back(link.object);
        if (paths.empty()) continue;

        TextureUse use{.uv_set = std::string(node.properties.text("UVSet"))};
        for (const std::string_view path : paths) {
            if (!std::ranges::contains(use.paths, path)) use.paths.emplace_back(path);
            if (!use.embedded && embedded_.contains(path)) use.embedded = embedded_.at(path);
        }
        const auto part = [&](std::string_view name, std::size_t axis, float otherwise) {
            return sane_float(node.properties.number(name, axis)).value_or(otherwise);
        };
        // Blender writes a texture's size in place of its repeats, and turns it the other way, in radians.
        const bool is_blender = program_.contains("blender");
        Vec2 scale(part("Scaling", 0, 1), part("Scaling", 1, 1));
        if (is_blender && std::min(std::abs(scale.x), std::abs(scale.y)) > 1e-9F) scale = 1.0F / scale;
        use.placement.transform =
            with_v_down(scale, part("Rotation", 2, 0) * (is_blender ? -1 : std::numbers::pi_v<float> / 180),
                        {part("Translation", 0, 0), part("Translation", 1, 0)});
        use.placement.wrap = {part("WrapModeU", 0, 0) == 1 ? Wrap::clamp : Wrap::repeat,
                              part("WrapModeV", 0, 0) == 1 ? Wrap::clamp : Wrap::repeat};
        return use;
    }
    return std::nullopt;
}

SourceMaterial FbxMaterials::material(const FbxObject& material) const {
    const Shader phong(material, *this, false);
    const bool is_blender = program_.contains("blender");
    SourceMaterial to = read_phong(material, phong);
    if (is_blender) read_blenders(to, phong);
    if (program_.contains("sketchup")) to.take_colours_as_srgb();
    read_vendors(to, Shader(material, *this, true));
    if (!is_blender) to.distrust_zero_opacity();
    // A model that is meant to be shown without lights may have its picture in this slot alone.
    if (!to.colour) to.colour = phong.texture({"ambientcolor"});

    to.leave_out(phong.texture({"specularcolor", "specularfactor"}), "the specular map is left out");
    to.leave_out(phong.texture({"ambientcolor"}), "the ambient map is left out");
    to.leave_out(phong.texture({"reflectioncolor", "reflectionfactor"}), "the reflection map is left out");
    to.leave_out(phong.texture({"displacementcolor"}), "the displacement map is left out");
    if (std::ranges::any_of(material.sources,
                            [](const FbxLink& link) { return link.object->children("Texture").size() > 1; }))
        to.losses.emplace_back("only the first layer of a layered texture is kept");
    if (!is_blender && to.colour && to.colour->placement.transform.rotation != 0)
        to.losses.emplace_back("a texture is turned about its corner, which may not be its pivot");
    return to;
}

}  // namespace meshsmith::import
