#pragma once

#include <string>
#include <string_view>

#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float4.hpp>

namespace meshsmith {

/// The plain white texture that every viewer has.
inline constexpr std::string_view white_texture_id = "5748decc-f629-461c-9a36-a35a221fe21f";

enum class LegacyAlpha { blend, opaque, mask };

/// A face as its texture entry describes it. A viewer draws this where it has no PBR material.
/// With V upward and about the texture's centre, UVs are turned, then repeated, then offset.
struct LegacyLook {
    std::string texture{white_texture_id};
    glm::vec4 tint{1};  ///< sRGB and alpha, from 0 to 1.
    glm::vec2 repeats{1};
    glm::vec2 offset{0};  ///< Each component is from -1 to 1.
    float rotation = 0;   ///< The angle is in radians.
    bool fullbright = false;
    /// How to draw a texture that has alpha. A viewer blends it unless the face has a legacy material that says so.
    LegacyAlpha alpha = LegacyAlpha::blend;
    float alpha_cutoff = 0.5F;  ///< For `LegacyAlpha::mask`.
};

/// The material and the texture settings of one face of a prim.
struct FaceLook {
    std::string material;  ///< The id of a PBR material, or empty for none.
    LegacyLook fallback;
};

}  // namespace meshsmith
