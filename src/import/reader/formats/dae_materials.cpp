#include "import/reader/formats/dae_materials.hpp"

#include <algorithm>
#include <charconv>

#include <glm/trigonometric.hpp>

#include "import/reader/formats/words.hpp"

namespace meshsmith::import {
namespace {

/// "NONE" and "BORDER" ask for a border colour, but exporters write the first for textures that repeat.
Wrap dae_wrap(std::string_view mode) {
    return mode == "MIRROR" ? Wrap::mirror : mode == "CLAMP" || mode == "BORDER" ? Wrap::clamp : Wrap::repeat;
}

std::optional<float> number_in(pugi::xml_node element) {
    const std::string_view text = trimmed(element.child_value());
    return text == "true" ? 1 : text == "false" ? 0 : sane_float(number_of(text));
}

std::shared_ptr<const Bytes> from_hexadecimal(std::string_view text) {
    Bytes bytes;
    for (std::string_view word; !(word = take_word(text)).empty();)
        for (; word.size() >= 2; word.remove_prefix(2))
            std::from_chars(word.begin(), word.begin() + 2, bytes.emplace_back(), 16);
    return bytes.empty() ? nullptr : std::make_shared<const Bytes>(std::move(bytes));
}

/// The settings of an effect's common profile.
struct DaeEffect {
    pugi::xml_node profile;
    pugi::xml_node shading;  ///< Its `phong`, `blinn`, `lambert` or `constant`.
    const DaeIndex& index;

    [[nodiscard]] pugi::xml_node parameter(std::string_view sid) const {
        for (const pugi::xml_node owner : {profile, profile.child("technique"), profile.parent()})
            for (const pugi::xml_node found : owner.children("newparam"))
                if (found.attribute("sid").value() == trimmed(sid)) return found;
        return {};
    }

    /// A setting's value is its own, or that of a parameter.
    [[nodiscard]] std::vector<double> numbers(const char* name) const {
        const pugi::xml_node setting = shading.child(name);
        const pugi::xml_node holder =
            setting.child("param").empty() ? setting : parameter(setting.child("param").attribute("ref").value());
        for (const char* type : {"color", "float", "float4", "float3"})
            if (!holder.child(type).empty()) return numbers_of(holder.child_value(type));
        return {};
    }

    [[nodiscard]] std::optional<float> number(const char* name) const {
        const std::vector<double> values = numbers(name);
        return values.empty() ? std::nullopt : sane_float(values.front());
    }

    [[nodiscard]] std::optional<Vec4> colour(const char* name) const {
        const std::vector<double> values = numbers(name);
        if (values.size() < 3) return std::nullopt;
        const auto channel = [&](std::size_t i) { return i < values.size() ? sane_float(values[i]).value_or(1) : 1; };
        return Vec4(channel(0), channel(1), channel(2), channel(3));
    }

    /// A texture names a sampler, which names a surface, which names an image. Many exporters skip a step or two.
    [[nodiscard]] std::optional<TextureUse> texture(pugi::xml_node setting) const {
        const pugi::xml_node texture = setting.child("texture");
        if (texture.empty()) return std::nullopt;
        std::string_view name = texture.attribute("texture").value();
        const pugi::xml_node sampler = parameter(name).child("sampler2D");
        if (!sampler.empty())
            name = sampler.child("instance_image").attribute("url").as_string(sampler.child_value("source"));
        if (const pugi::xml_node surface = parameter(name).child("surface")) name = surface.child_value("init_from");
        const pugi::xml_node image = index.find("image", name);
        const pugi::xml_node from = image.child("init_from");
        const std::string_view path = trimmed(from.child("ref").empty() ? from.child_value() : from.child_value("ref"));

        TextureUse use{.embedded = from_hexadecimal(from.child("hex").empty() ? image.child_value("data")
                                                                              : from.child_value("hex")),
                       .uv_set = texture.attribute("texcoord").value()};
        use.paths = {std::string(path.empty() ? trimmed(name) : path)};
        const auto extra = [&](std::string_view key, float otherwise) {
            return number_in(find_extra(texture, key)).value_or(otherwise);
        };
        use.placement.transform =
            with_v_down({extra("repeatU", 1), extra("repeatV", 1)}, glm::radians(extra("rotateUV", 0)),
                        {extra("offsetU", 0), extra("offsetV", 0)});
        use.placement.wrap = {
            extra("mirrorU", 0) == 1 ? Wrap::mirror : dae_wrap(trimmed(sampler.child_value("wrap_s"))),
            extra("mirrorV", 0) == 1 ? Wrap::mirror : dae_wrap(trimmed(sampler.child_value("wrap_t")))};
        use.placement.blocky = trimmed(sampler.child_value("magfilter")) == "NEAREST";
        return use;
    }

    [[nodiscard]] std::optional<TextureUse> texture(const char* name) const { return texture(shading.child(name)); }

    [[nodiscard]] pugi::xml_node extra(std::string_view name) const {
        for (const pugi::xml_node owner : {profile.child("technique"), profile, profile.parent()})
            if (const pugi::xml_node found = find_extra(owner, name)) return found;
        return {};
    }
};

/// SketchUp wrote `transparency` upside down until version 7.1.
bool inverts_transparency(std::string_view program) {
    const std::size_t at = program.find("sketchup ");
    if (at == std::string_view::npos) return false;
    double version = 100;
    std::from_chars(program.begin() + at + 9, program.end(), version);
    return version < 7.1;
}

float dae_opacity(const DaeEffect& effect, std::string_view program) {
    const std::string_view mode = effect.shading.child("transparent").attribute("opaque").as_string("A_ONE");
    const Vec4 filter = effect.colour("transparent").value_or(Vec4(1));
    const std::optional<float> factor = effect.number("transparency");
    if (factor && inverts_transparency(program)) return 1 - *factor;
    const float luminance = glm::dot(Vec3(filter), Vec3(0.212671F, 0.715160F, 0.072169F));
    const float amount = factor.value_or(1) * (mode.starts_with("RGB") ? luminance : filter.w);
    return mode.ends_with("ZERO") ? 1 - amount : amount;
}

}  // namespace

SourceMaterial read_dae_material(pugi::xml_node material, const DaeIndex& index, std::string_view program) {
    const pugi::xml_node profile =
        index.find("effect", material.child("instance_effect").attribute("url").value()).child("profile_COMMON");
    const DaeEffect effect{profile, profile.child("technique").find_child([](pugi::xml_node child) {
                               return std::ranges::contains(
                                   std::array<std::string_view, 4>{"phong", "blinn", "lambert", "constant"},
                                   child.name());
                           }),
                           index};
    SourceMaterial to{.colour = effect.texture("diffuse"),
                      .opacity = effect.texture("transparent"),
                      .emissive = effect.texture("emission"),
                      .bump = effect.texture(effect.extra("bump"))};
    to.plain.name = name_of(material);
    to.plain.colour = {Vec3(effect.colour("diffuse").value_or(Vec4(0.8F))),
                       to.opacity ? 1 : dae_opacity(effect, program)};
    to.plain.emissive = effect.colour("emission").value_or(Vec4(0));
    to.plain.double_sided = number_in(effect.extra("double_sided")) == 1;
    if (mean(effect.colour("specular").value_or(Vec4(0))) > 0)
        to.plain.roughness = roughness_of_phong(effect.number("shininess").value_or(10));
    if (std::string_view(effect.shading.name()) == "constant") {
        to.plain.unlit = true;
        if (!to.colour) to.set_colour(to.plain.emissive);
        if (!to.colour) to.colour = to.emissive;
        to.plain.emissive = Vec3(0);
        to.emissive.reset();
    }
    constexpr std::array<std::string_view, 5> linear_programs{"blender", "maya", "fbx", "max", "houdini"};
    if (std::ranges::none_of(linear_programs, [&](std::string_view name) { return program.contains(name); }))
        to.take_colours_as_srgb();
    if (!program.contains("blender") || program.contains("illusoft")) to.distrust_zero_opacity();
    if (effect.shading.empty())
        to.losses.emplace_back("the shader is of a kind that cannot be read, so it is plain grey");
    to.leave_out(effect.texture("specular"), "the specular map is left out");
    to.leave_out(effect.texture("ambient"), "the ambient map is left out");
    to.leave_out(effect.texture("reflective"), "the reflection map is left out");
    return to;
}

}  // namespace meshsmith::import
