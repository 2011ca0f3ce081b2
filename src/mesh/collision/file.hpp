#pragma once

#include "meshsmith/collision.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith::collision {

/// Writes the `collision.glb` that `read_collision` reads, with the shapes where they stand in the asset's own glTF.
/// docs/creators/collision.md describes the format. The source must have a hull.
[[nodiscard]] Bytes write_collision(const CollisionSource& source, const ReferenceBox& box);

/// The triangles that close a valid hull.
[[nodiscard]] TriangleMesh surface_of(const Hull& hull);

}  // namespace meshsmith::collision
