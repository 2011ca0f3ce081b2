#pragma once

#include "mesh/collision/drawn_shape.hpp"
#include "mesh/collision/frame.hpp"

namespace meshsmith::collision {

/// The hulls of a tree's trunk and of any pot or mound that it stands in, or none if the shape is not a tree.
/// The shape and the hulls are in the frame's space.
///
/// A tree is a stem under a far wider crown that is foliage, or is deep, or is ragged from above. The top of a parasol
/// or a table is none of those, and a lamp post or a sign is wide in one direction only.
[[nodiscard]] std::vector<Polytope> trunk_of(const DrawnShape& shape, const Frame& frame, std::size_t most_vertices);

}  // namespace meshsmith::collision
