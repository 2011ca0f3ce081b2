#pragma once

#include <functional>

#include "mesh/model/surface.hpp"

/// Fixtures, in glTF's axes. They face outwards and have normals and UVs.
namespace meshsmith::testing {

[[nodiscard]] Surface box(const Vec3& low, const Vec3& high);

/// No two edges alike, and off the origin: no turn or mirror maps it onto itself.
[[nodiscard]] Surface lopsided_tetrahedron();

/// A grid of quads over UVs from 0 to 1, facing along (d/du x d/dv).
[[nodiscard]] Surface sheet(int columns, int rows, const std::function<Vec3(Vec2)>& position_at);

/// Each pole is a ring of coincident vertices, as exporters write it.
[[nodiscard]] Surface ellipsoid(const Vec3& radii, int columns, int rows);

[[nodiscard]] Surface joined(const std::vector<Surface>& pieces);

}  // namespace meshsmith::testing
