#pragma once

#include "mesh/lod/mesh.hpp"

/// Leaves, bolts and other small separate pieces, which no collapse can remove.
/// Cook, Halstead, Planck and Ryu, "Stochastic Simplification of Aggregate Detail" (2007).
namespace meshsmith::lod {

/// Removes pieces too small to see. What lies within tolerance of one inherits its area.
void drop_specks(Mesh& mesh, const Reference& reference, float tolerance);

/// Scales small pieces up towards the area that they stand for, so that foliage keeps its cover.
void restore_coverage(Mesh& mesh, const Reference& reference, float tolerance);

}  // namespace meshsmith::lod
