#pragma once

#include <optional>

#include "mesh/model/material.hpp"
#include "mesh/model/picture.hpp"

/// What an older material's maps hold, and PBR's maps made from them.
namespace meshsmith::import {

struct ImageTraits {
    AlphaMode alpha = AlphaMode::opaque;  ///< A mask if its alpha is soft only at edges.
    bool has_solid_parts = true;          ///< More than a few of its texels are fully opaque.
    bool is_pixel_art = false;            ///< It is tiny, with few colours and hard steps between them.
    bool is_grey = false;
    bool is_bluish = false;  ///< As a normal map in tangent space is.
};

[[nodiscard]] ImageTraits traits_of(const Picture& picture);

/// The opacity map's alpha if it has any, or else its brightness, takes the place of the colour map's alpha.
[[nodiscard]] Picture with_opacity(std::optional<Picture> colour, Picture opacity);

/// Roughness from green, and metal from red. Where one is absent its channel is full, for a factor to scale.
[[nodiscard]] Picture packed_metal_rough(std::optional<Picture> metallic, std::optional<Picture> roughness,
                                         bool is_gloss);

/// White stands a hundredth of the picture's width above black.
[[nodiscard]] Picture normals_from_heights(const Picture& heights);

}  // namespace meshsmith::import
