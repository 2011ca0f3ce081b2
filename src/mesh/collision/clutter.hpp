#pragma once

#include "mesh/model/geometry.hpp"
#include "meshsmith/collision.hpp"

namespace meshsmith::collision {

/// A welded mesh without its small loose pieces, ropes and wires, unless it is largely made of them.
/// `metre` is the length of one metre in the mesh.
[[nodiscard]] TriangleMesh without_clutter(const TriangleMesh& mesh, float metre);

}  // namespace meshsmith::collision
