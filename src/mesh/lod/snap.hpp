#pragma once

#include "mesh/lod/mesh.hpp"

/// A level is charged by its compressed bytes, and digits that no one can see do not compress.
namespace meshsmith::lod {

/// Rounds positions to binary fractions of the box, as coarsely as each vertex can bear.
void snap_positions(Mesh& mesh, const Reference& reference, float tolerance);

/// Rounds a UV to a binary fraction within `slack`.
[[nodiscard]] Vec2 snapped_uv(const Vec2& uv, float slack);

/// Rounds a normal to one of a few directions, the axes among them, so that normals repeat.
[[nodiscard]] Vec3 snapped_normal(const Vec3& normal, float tolerance);

}  // namespace meshsmith::lod
