#pragma once

#include "mesh/model/material.hpp"
#include "mesh/model/picture.hpp"
#include "mesh/model/surface.hpp"

/// Which parts of a map some surfaces use. The surfaces must have UVs.
namespace meshsmith::materials {

/// The map's wrapping, where it matters: within the unit square every mode draws what repeating does.
[[nodiscard]] std::array<Wrap, 2> effective_wrap(const Map& map, const SurfaceRefs& surfaces);

/// Whether a triangle takes all its colour from the very edge of an image of this size, as a
/// palette's may, and the map's sampler keeps the opposite edge out of it.
[[nodiscard]] bool lies_on_edge(const Map& map, PixelSize size, const SurfaceRefs& surfaces);

}  // namespace meshsmith::materials
