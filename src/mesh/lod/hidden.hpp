#pragma once

#include "mesh/render/frame.hpp"

namespace meshsmith::lod {

/// Removes the triangles that opaque ones hide from every side, through openings included. A viewer shows the high
/// level to any camera that is near a prim's box, so lower levels are only ever seen from outside.
/// `samples` is how many span the radius in the views that decide, and so sets the smallest opening that counts.
void remove_hidden(Surfaces& surfaces, std::span<const render::Paint> paints, const Vec3& extent, float samples);

}  // namespace meshsmith::lod
