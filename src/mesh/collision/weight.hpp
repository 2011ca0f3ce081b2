#pragma once

#include "mesh/model/geometry.hpp"
#include "meshsmith/collision.hpp"

/// Second Life's physics weight. docs/creators/collision.md says how far these figures can be trusted.
namespace meshsmith::collision {

inline constexpr double weight_of_a_hull_or_vertex = 0.04;

/// The most vertices that a lone hull can have and still weigh under 1.5, so that land impact stays at 1.
inline constexpr std::size_t max_bounding_hull_vertices = 36;

/// The sum of hulls and vertices, which is what weight counts, for one box and for the heaviest lone prop.
inline constexpr std::size_t count_of_a_box = 9;
inline constexpr std::size_t most_count_of_a_prop = max_bounding_hull_vertices + 1;

/// The largest sum of hulls and vertices that weighs no more than this.
[[nodiscard]] inline std::size_t count_within(double weight) {
    return static_cast<std::size_t>(weight / weight_of_a_hull_or_vertex + 1e-6);
}

[[nodiscard]] double physics_weight(const std::vector<Hull>& hulls);

/// The physics weight of a static body: that of its triangles if it has any, and otherwise that of its hulls.
[[nodiscard]] double physics_weight(const CollisionSource& source, const DVec3& scale);

}  // namespace meshsmith::collision
