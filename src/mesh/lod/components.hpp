#pragma once

#include "mesh/lod/mesh.hpp"

/// These two deal with leaves, bolts and other small connected components, which no collapse can remove. See Cook,
/// Halstead, Planck and Ryu, "Stochastic Simplification of Aggregate Detail" (2007).
namespace meshsmith::lod {

/// Removes components too small to see. Whatever lies within tolerance of one inherits its area.
void drop_specks(Mesh& mesh, const Reference& reference, float tolerance);

/// Scales small components up towards the area that they stand for, so that foliage keeps its cover.
void restore_coverage(Mesh& mesh, const Reference& reference, float tolerance);

}  // namespace meshsmith::lod
