#pragma once

#include "mesh/model/model.hpp"

/// Fewer triangles for the high level. Unlike a level of detail, the result is given by a count and not by an error.
namespace meshsmith::reduce {

/// For each surface, the triangles that it keeps, which use its own vertices. There are at most `most` in all, and at
/// least one. Surfaces that meet are simplified together, so no crack opens between them. They need no normals.
[[nodiscard]] std::vector<std::vector<Triangle>> fewer_triangles(const SurfaceRefs& surfaces, std::size_t most);

/// Reduces a model's high level to at most `most` triangles. Its box, its other levels and its proxies stay.
void reduce_to(Model& model, std::size_t most);

}  // namespace meshsmith::reduce
