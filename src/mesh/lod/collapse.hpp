#pragma once

#include "mesh/lod/mesh.hpp"

namespace meshsmith::lod {

/// Gives each vertex the planes of its triangles, and of the borders and seams through it.
void start_histories(Mesh& mesh, const EdgeKinds& kinds);

/// Collapses edges, the least harmful first, until none is left that keeps within `tolerance`.
/// Quadrics only choose the order and the place; `EdgeCollapser` decides by measuring.
void collapse_edges(Mesh& mesh, const Reference& reference, float tolerance);

}  // namespace meshsmith::lod
