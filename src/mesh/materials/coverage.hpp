#pragma once

#include "mesh/model/model.hpp"

/// Which parts of a map some surfaces use. The surfaces must have UVs.
namespace meshsmith::materials {

/// Each material's surfaces that have UVs, from every level.
[[nodiscard]] std::vector<SurfaceRefs> mapped_surfaces(const Model& model);

/// The bounds of the surfaces on the map, whose image is the unit square.
[[nodiscard]] BoxOf<Vec2> reach_of(const Map& map, const SurfaceRefs& surfaces);

/// The map's wrapping, where it matters: within the unit square every mode draws what repeating does.
[[nodiscard]] std::array<Wrap, 2> effective_wrap(const Map& map, const SurfaceRefs& surfaces);

/// Whether a triangle takes all its colour from the very edge of an image of this many texels, as a
/// palette's may, and the map's sampler keeps the opposite edge out of it.
[[nodiscard]] bool lies_on_edge(const Map& map, const Vec2& texels, const SurfaceRefs& surfaces);

}  // namespace meshsmith::materials
