#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith {

enum class AlphaMode { opaque, mask, blend };
/// The numbers fix the order of a written GLB's textures, and make repeating the default.
enum class Wrap { repeat = 0, clamp = 1, mirror = 2 };

/// KHR_texture_transform: scale, then turn, then offset.
struct UvTransform {
    Vec2 offset{0};
    Vec2 scale{1};
    float rotation = 0;

    [[nodiscard]] Vec2 apply(const Vec2& uv) const;
    bool operator==(const UvTransform&) const = default;
};

/// One use of an image by a material.
struct Map {
    Index image = 0;
    Index uv_set = 0;
    UvTransform transform;
    std::array<Wrap, 2> wrap{};
    bool blocky = false;  ///< Magnified without smoothing, as pixel art is.

    bool operator==(const Map&) const = default;
};

/// The maps that a material can have. A slot is by design an index into `Material::maps`, which has the map that
/// matters most to the look first.
enum class Slot { colour, emissive, normal, metal_rough, specular, occlusion, transmission };
inline constexpr std::array all_slots{Slot::colour,   Slot::emissive,  Slot::normal,      Slot::metal_rough,
                                      Slot::specular, Slot::occlusion, Slot::transmission};

/// The older workflow. `Material::colour` is then the diffuse colour.
struct SpecularGlossiness {
    Vec3 specular{1};
    float glossiness = 1;
};

/// A glTF material, with glTF's defaults. Colours are linear.
struct Material {
    std::string name;
    /// The material's index or face in the source file, and those of any equal to it. Empty for glTF's default.
    std::vector<Index> sources;
    Index look = no_index;  ///< If it is set, a model's materials with the same number differ in name alone.

    Vec4 colour{1};
    float metallic = 1;
    float roughness = 1;
    Vec3 emissive{0};  ///< This includes the emissive strength, so it may exceed 1.
    float normal_scale = 1;
    float occlusion_strength = 1;
    float transmission = 0;
    std::optional<SpecularGlossiness> specular_glossiness;
    bool unlit = false;

    AlphaMode alpha_mode = AlphaMode::opaque;
    float alpha_cutoff = 0.5F;
    bool double_sided = false;

    std::array<std::optional<Map>, all_slots.size()> maps;
    std::vector<std::string> other_effects;  ///< Extensions that change its look and are not described here.

    [[nodiscard]] std::optional<Map>& map(Slot slot) { return maps[static_cast<std::size_t>(slot)]; }
    [[nodiscard]] const std::optional<Map>& map(Slot slot) const { return maps[static_cast<std::size_t>(slot)]; }
};

/// glTF's name for the mode, such as "MASK".
[[nodiscard]] std::string_view to_string(AlphaMode mode);

[[nodiscard]] bool is_textured(const Material& material);
[[nodiscard]] bool is_see_through(const Material& material);

/// Whether it is plain white or grey, as a face is that a creator means to texture in the world.
[[nodiscard]] bool is_blank(const Material& material);

/// Whether moving UVs by whole numbers leaves the look unchanged: every map repeats, untransformed.
[[nodiscard]] bool uvs_repeat(const Material& material);

/// The one UV set that a material's surfaces carry, which is that of the map that matters most.
[[nodiscard]] Index uv_set_of(const Material& material);

/// Names a material for a finding's `where`.
[[nodiscard]] std::string place_of(const Material& material);

[[nodiscard]] float linear_from_srgb(float encoded);
[[nodiscard]] float srgb_from_linear(float linear);

}  // namespace meshsmith
