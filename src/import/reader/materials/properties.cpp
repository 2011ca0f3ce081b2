#include "import/reader/materials/properties.hpp"

#include <cmath>

namespace meshsmith::import {
namespace {

struct TextureKeys {
    std::string file, transform, uv_set;
};

std::vector<float> numbers(const aiMaterial& source, const std::string& key, unsigned type = 0) {
    const aiMaterialProperty* property = nullptr;
    if (aiGetMaterialProperty(&source, key.c_str(), type, 0, &property) != AI_SUCCESS ||
        property->mType == aiPTI_String)
        return {};
    unsigned count = 5;
    std::vector<float> values(count);
    if (aiGetMaterialFloatArray(&source, key.c_str(), type, 0, values.data(), &count) != AI_SUCCESS) return {};
    values.resize(count);
    constexpr float absurd = 1e9F;
    if (!std::ranges::all_of(values, [](float value) { return std::abs(value) < absurd; })) return {};
    return values;
}

Wrap wrap_of(const aiMaterial& source, const char* key, unsigned type) {
    int mode = aiTextureMapMode_Wrap;
    source.Get(key, type, 0, mode);
    return mode == aiTextureMapMode_Wrap ? Wrap::repeat : mode == aiTextureMapMode_Mirror ? Wrap::mirror : Wrap::clamp;
}

std::optional<TextureUse> texture_at(const Properties& from, const TextureKeys& keys, unsigned type) {
    aiString file;
    if (from.source.Get(keys.file.c_str(), type, 0, file) != AI_SUCCESS) return std::nullopt;
    TextureUse use{.reference = file.C_Str()};
    if (const auto set = numbers(from.source, keys.uv_set, type); !set.empty() && set[0] > 0)
        use.placement.uv_set = static_cast<Index>(set[0]);
    if (const auto t = numbers(from.source, keys.transform, type); t.size() == 5) {
        Vec2 scale(t[2], t[3]);
        if (from.inverts_scale && std::min(std::abs(scale.x), std::abs(scale.y)) > 1e-9F) scale = 1.0F / scale;
        use.placement.transform = with_v_down(scale, t[4] * from.radians_per_turn_unit, {t[0], t[1]});
    }
    use.placement.wrap = {wrap_of(from.source, _AI_MATKEY_MAPPINGMODE_U_BASE, type),
                          wrap_of(from.source, _AI_MATKEY_MAPPINGMODE_V_BASE, type)};
    return use;
}

}  // namespace

UvTransform with_v_down(const Vec2& scale, float radians, const Vec2& offset) {
    // Exporters write a scale of zero for a texture that has none.
    if (scale == Vec2(0)) return {};
    return {.offset = {offset.x - std::sin(radians) * scale.y, 1 - offset.y - std::cos(radians) * scale.y},
            .scale = scale,
            .rotation = radians == 0 ? 0 : radians};
}

std::optional<float> Properties::number(const std::string& key) const {
    const std::vector<float> values = numbers(source, key);
    return values.empty() ? std::nullopt : std::optional(values[0]);
}

std::optional<Vec3> Properties::colour(const std::string& key) const {
    const std::vector<float> values = numbers(source, key);
    return values.size() < 3 ? std::nullopt : std::optional(Vec3(values[0], values[1], values[2]));
}

std::optional<TextureUse> Properties::texture(aiTextureType type) const {
    return texture_at(*this, {_AI_MATKEY_TEXTURE_BASE, _AI_MATKEY_UVTRANSFORM_BASE, _AI_MATKEY_UVWSRC_BASE}, type);
}

std::optional<TextureUse> Properties::fbx_texture(const std::string& property) const {
    const std::string key = "$raw." + property;
    return texture_at(*this, {key + "|file", key + "|uvtrafo", key + "|uvwsrc"}, aiTextureType_UNKNOWN);
}

}  // namespace meshsmith::import
