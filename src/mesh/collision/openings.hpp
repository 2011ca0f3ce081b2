#pragma once

#include "mesh/model/geometry.hpp"
#include "meshsmith/collision.hpp"

namespace meshsmith::collision {

/// The doorways, gates and passages of a model.
struct Openings {
    std::size_t count = 0;
    std::vector<Vec3> closed;  ///< The middle of each that the collision blocks, at floor level in the unit box.
};

/// Finds where an avatar can walk through what is drawn, and tries each place against a static body's collision.
/// Both are in the unit box, and shown at `scale`. The source need not be within any limits.
[[nodiscard]] Openings check_openings(const TriangleMesh& drawn, const CollisionSource& source, const DVec3& scale);

}  // namespace meshsmith::collision
