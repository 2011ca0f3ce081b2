#pragma once

#include <span>

#include "mesh/model/material.hpp"
#include "mesh/model/surface.hpp"
#include "meshsmith/collision.hpp"

namespace meshsmith::collision {

/// What a model draws, with its cut-out leaves apart from the rest.
struct DrawnShape {
    TriangleMesh solid;
    TriangleMesh foliage;
    float green_share = 0;  ///< The share of the solid area whose colour is a plain green.
};

[[nodiscard]] TriangleMesh mesh_of(const SurfaceRefs& surfaces);

/// Foliage is many loose, see-through cards that face all ways. Panes, fences and roof tiles face only a few.
[[nodiscard]] DrawnShape drawn_shape(const SurfaceRefs& surfaces, std::span<const Material> materials);

}  // namespace meshsmith::collision
