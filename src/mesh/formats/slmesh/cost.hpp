#pragma once

#include "mesh/model/geometry.hpp"
#include "meshsmith/levels.hpp"

namespace meshsmith::slmesh {

/// A level of at most this many compressed bytes costs no more than an empty one.
inline constexpr std::size_t free_level_bytes = 400;

/// The viewer's streaming (download) weight of one prim, from the compressed size of each level.
[[nodiscard]] double streaming_cost(PerLevel<std::size_t> level_bytes, const DVec3& scale);

/// What each byte of a level adds to that weight, beyond those that are free.
[[nodiscard]] PerLevel<double> cost_of_a_byte(const DVec3& scale);

/// What an animated object costs before its parts are counted.
inline constexpr double animated_object_cost = 15;

/// The streaming weight of one rigged prim of an animated object, which does not depend on its size.
[[nodiscard]] double animated_cost(const PerLevel<std::size_t>& level_bytes);

}  // namespace meshsmith::slmesh
