#pragma once

#include <assimp/material.h>

#include "import/reader/materials/description.hpp"

namespace meshsmith::import {

/// From a transform of UVs whose V is up: scale, then turn anticlockwise, then offset.
[[nodiscard]] UvTransform with_v_down(const Vec2& scale, float radians, const Vec2& offset);

/// An assimp material, by its keys. What is not finite counts as absent.
struct Properties {
    const aiMaterial& source;
    float radians_per_turn_unit = 1;
    bool inverts_scale = false;  ///< A texture's is given as its size, not as its number of repeats.

    [[nodiscard]] std::optional<float> number(const std::string& key) const;
    [[nodiscard]] std::optional<Vec3> colour(const std::string& key) const;
    [[nodiscard]] std::optional<TextureUse> texture(aiTextureType type) const;
    /// By the name of the FBX property that it feeds, for those that assimp has no type for.
    [[nodiscard]] std::optional<TextureUse> fbx_texture(const std::string& property) const;
};

}  // namespace meshsmith::import
