#pragma once

#include "mesh/model/model.hpp"

/// Fewer triangles for the high level. Unlike a level of detail, the result is given by a count and not by an error.
namespace meshsmith::reduce {

/// For each surface, the triangles that it keeps, which use its own vertices. There are at most `most` in all, and at
/// least one. Surfaces that meet are simplified together, so no crack opens between them. They need no normals.
[[nodiscard]] std::vector<std::vector<Triangle>> fewer_triangles(const SurfaceRefs& surfaces, std::size_t most);

/// Reduces each of a model's levels to at most `most` triangles. Its box and its proxies stay.
void reduce_to(Model& model, std::size_t most);

}  // namespace meshsmith::reduce
