#pragma once

#include "mesh/lod/bending.hpp"

namespace meshsmith::lod {

/// A surface made ready for measuring against. Lengths are in model radii.
struct SampledSurface {
    TriangleTree tree;
    std::vector<Vec3> points;  ///< Points spread evenly by area. There are none if there is no area.

    // The rest is set only if the model has a skin.
    Pivots pivots;
    Surface shape;                ///< The triangles that the tree was made from.
    std::vector<Anchor> anchors;  ///< Where each of the points lies on `shape`.
};

[[nodiscard]] SampledSurface sample_surfaces(const SurfaceRefs& surfaces, const Model& model);

/// How far two surfaces stray from each other: the distance that 99% of each one's area is within,
/// whichever is greater. If either has no area, the model's radius. With a skin, a distance
/// includes what bending a joint adds to it.
[[nodiscard]] double distance_between(const SampledSurface& one, const SampledSurface& other);

/// Barycentric weights that cover a triangle evenly, however many are taken from the start.
[[nodiscard]] Vec3 scattered_weights(std::size_t index);

}  // namespace meshsmith::lod
