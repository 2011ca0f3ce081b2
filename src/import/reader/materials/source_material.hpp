#pragma once

#include <memory>

#include "mesh/model/material.hpp"
#include "meshsmith/bytes.hpp"

namespace meshsmith::import {

/// What the alpha channel of a colour map holds, where the material has no opacity map.
enum class UnconnectedAlpha { opacity, opacity_if_partly_solid, data };

/// One use of an image by a material.
struct TextureUse {
    std::vector<std::string> paths;         ///< Each spelling of its path that the file gives, the best first.
    std::shared_ptr<const Bytes> embedded;  ///< The image itself, if the model's file holds it.
    std::string uv_set;                     ///< The name of the set that places it. Empty means the first.
    Map placement;                          ///< In glTF's terms, and without its image.
};

/// What a material of any format means in PBR's terms, before any texture is opened.
struct SourceMaterial {
    /// How it looks without its maps. A map takes the place of the figure that it feeds.
    Material plain{.colour = {0.8F, 0.8F, 0.8F, 1}, .metallic = 0};
    Vec3 tint{1};  ///< It multiplies the colour map, if that is grey.
    Vec3 glow{1};  ///< It multiplies the emissive map.

    std::optional<TextureUse> colour, opacity, emissive, normal, bump, roughness, metallic, occlusion;
    bool roughness_is_gloss = false;
    UnconnectedAlpha unconnected_alpha = UnconnectedAlpha::opacity;

    std::vector<std::string_view> losses;  ///< Each ends the sentence "In this material, ...".

    [[nodiscard]] std::array<std::optional<TextureUse>*, 8> uses() {
        return {&colour, &opacity, &emissive, &normal, &bump, &roughness, &metallic, &occlusion};
    }
    void set_colour(const Vec3& rgb) { plain.colour = Vec4(rgb, plain.colour.w); }

    /// Programs that light in linear space write their colours so. The rest write what is on the screen, and need this.
    void take_colours_as_srgb();

    /// Exporters disagree on which end of the scale is clear, so wholly invisible is taken to mean opaque.
    void distrust_zero_opacity();

    /// Notes that a map which PBR has no slot for is left out, unless it only repeats one that is kept.
    void leave_out(const std::optional<TextureUse>& use, std::string_view loss);
};

[[nodiscard]] inline float mean(const Vec3& colour) {
    return (colour.x + colour.y + colour.z) / 3;
}

[[nodiscard]] Vec3 linear_from_srgb(const Vec3& colour);

/// Walter et al. 2007, "Microfacet models for refraction through rough surfaces": alpha = sqrt(2 / (exponent + 2)).
[[nodiscard]] float roughness_of_phong(float exponent);

/// Blender writes (1 - roughness) squared, times a `highest` figure that depends on the format.
[[nodiscard]] float roughness_of_blender(float exponent, float highest);

/// From a transform of UVs whose V is up: scale, then turn anticlockwise, then offset.
[[nodiscard]] UvTransform with_v_down(const Vec2& scale, float radians, const Vec2& offset);

}  // namespace meshsmith::import
