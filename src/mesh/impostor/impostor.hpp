#pragma once

#include <optional>

#include "mesh/render/survey.hpp"

/// Far levels that are a few triangles, with pictures of the model baked onto them.
/// docs/creators/levels-of-detail.md describes the method.
namespace meshsmith::impostor {

/// One-sided triangles, whose UVs give each a place of its own in an atlas. Their material is 0.
struct Impostor {
    Surface surface;
    PixelSize atlas;
};

/// What is baked for an impostor. The pictures have the size of its atlas.
struct Maps {
    Picture colour;  ///< Its alpha is a mask.
    Picture normals;
    std::optional<Picture> emission;
    float metallic = 0;
    float roughness = 1;
};

/// Gives each texel the look that the model has where it is seen, and cuts away those that would spoil the picture.
[[nodiscard]] Maps bake_maps(const Impostor& impostor, const render::Survey& survey);

/// The material that draws the maps. Its images are, in order, the colour, the normals and any emission.
[[nodiscard]] Material material_for(const Maps& maps);

[[nodiscard]] render::Paint paint_for(const Maps& maps);

/// Puts the maps of a model's impostors in one atlas, so that its levels share one face, and moves their UVs to match.
[[nodiscard]] Maps join_maps(std::span<const Maps> maps, std::span<Surface> surfaces);

}  // namespace meshsmith::impostor
