#pragma once

#include "mesh/lod/mesh.hpp"

namespace meshsmith::lod {

/// Records the mesh as the shape to keep: a sample at each vertex, and some on each triangle.
void add_samples(Mesh& mesh, const Reference& reference, float tolerance);

/// Adds samples on the long creases and borders that can be seen, where error peaks first.
/// Real models are also separate pieces pushed together. Where a border rests on another piece,
/// both are held closely, since light through a crack shows at any width.
void add_edge_samples(Mesh& mesh, const Reference& reference, const EdgeKinds& kinds, float tolerance);

/// Ties each sample of a skinned mesh to its triangle, before any has been collapsed.
void anchor_samples(Mesh& mesh);

/// How far the surface may be from a sample.
[[nodiscard]] inline float reach_of(const Sample& sample, float tolerance) {
    return sample.on_joint ? 0.3F * tolerance : tolerance;
}

/// Merges samples that stand closer than a coarser tolerance needs, which keeps its checks fast.
void thin_samples(Mesh& mesh, const Reference& reference, float tolerance);

/// How far a UV may differ from a sample's and still show the same part of the texture.
[[nodiscard]] inline float uv_slack(const Sample& sample, float tolerance) {
    constexpr float within_a_palette_cell = 1.0F / 256;
    return tolerance * sample.uv_density + within_a_palette_cell;
}

}  // namespace meshsmith::lod
