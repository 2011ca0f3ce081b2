#pragma once

#include "model/model.hpp"

namespace meshsmith::collision {

/// The most that a lone hull can have and still weigh under 1.5, so that it never raises land impact above 1.
inline constexpr std::size_t max_bounding_hull_vertices = 36;

/// One convex shape round the high level, in the space of the unit box, which it never leaves.
/// It is the true hull where that has few enough vertices, and otherwise a shape that encloses it.
/// It always has volume: a flat model is given a sheet's thickness.
[[nodiscard]] std::vector<DVec3> bounding_hull(const Model& model);

/// The corners of the high level's box, in the space of the unit box.
[[nodiscard]] std::vector<DVec3> bounding_box(const Model& model);

/// Second Life's physics weight for a convex shape.
[[nodiscard]] double physics_weight(std::size_t hulls, std::size_t vertices);

}  // namespace meshsmith::collision
