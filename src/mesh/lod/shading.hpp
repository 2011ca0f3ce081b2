#pragma once

#include "mesh/lod/mesh.hpp"
#include "mesh/model/surface.hpp"

namespace meshsmith::lod {

/// Sets each triangle's normals to those that best match the source that it stands for.
void fit_normals(Mesh& mesh);

/// One surface for each material, in metres. Corners share a vertex wherever the difference would
/// not show, since vertices are most of a level's bytes.
[[nodiscard]] Surfaces to_surfaces(const Mesh& mesh, const Reference& reference, double radius, float tolerance);

}  // namespace meshsmith::lod
