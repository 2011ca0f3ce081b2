#pragma once

#include "mesh/materials/resample.hpp"
#include "mesh/model/material.hpp"

/// How a viewer, which only repeats, is made to draw a clamped or mirrored map.
namespace meshsmith::materials {

/// What a texture must hold of a map whose image has `texels`. `wrap` is the map's effective wrapping, and `reach` is
/// how far surfaces go on it.
[[nodiscard]] Window window_for(const Map& map, const std::array<Wrap, 2>& wrap, const BoxOf<Vec2>& reach,
                                const Vec2& texels);

/// The transform that places a texture of the window as `transform` places the image.
[[nodiscard]] UvTransform onto_window(const UvTransform& transform, const Window& window);

/// Moves a map by half a texel, so that a UV on its very edge is not blended with the opposite edge.
void keep_off_edges(Map& map, const std::array<Wrap, 2>& wrap, const Vec2& texels);

}  // namespace meshsmith::materials
