#pragma once

#include <optional>

#include "mesh/collision/polytope.hpp"

namespace meshsmith::collision {

/// The number of vertices of a box. A hull with no more than this is not simplified.
inline constexpr std::size_t box_vertices = 8;

/// Drops the vertices that only rounding makes corners, so that a subdivided box has eight.
[[nodiscard]] Polytope without_flat_corners(Polytope shape);

/// A shape with a few vertices fewer, but at least `fewest`, that encloses this one and stays within `bounds`, or
/// nothing if there is none. These are the progressive hulls of Sander and others (2000): an edge collapses to the
/// point outside its faces that adds least volume, which turns a bevel back into a corner.
[[nodiscard]] std::optional<Polytope> coarser(const Polytope& shape, const Box& bounds, std::size_t fewest);

/// Coarsens until there are at most `most` vertices, or else gives the shape's box.
[[nodiscard]] Polytope with_at_most(Polytope shape, const Box& bounds, std::size_t most);

[[nodiscard]] std::vector<Vec3> corners_of(const Box& box);

}  // namespace meshsmith::collision
