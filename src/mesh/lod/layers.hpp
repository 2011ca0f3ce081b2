#pragma once

#include "mesh/lod/mesh.hpp"

namespace meshsmith::lod {

/// A window or a name plate can stay within tolerance of its source and still end just behind its wall,
/// where it is not seen at all. This brings such triangles back to the front.
void raise_sunken(Mesh& mesh, const Reference& reference, float tolerance);

}  // namespace meshsmith::lod
