#pragma once

#include "physics/jolt/library.hpp"
// Jolt's other headers must come after Jolt.h.
#include <Jolt/Physics/Collision/Shape/CompoundShape.h>

namespace meshsmith::physics::engine {

/// Jolt drops triangles under a square millimetre, so a mesh is cooked as large as a prim can be.
inline constexpr float cooked_mesh_size = 256;

struct Collider {
    JPH::ShapeRefC shape;
};

struct Shape {
    JPH::ShapeRefC whole;                          ///< Its centre of mass is exactly its origin.
    const JPH::CompoundShape* compound = nullptr;  ///< The compound inside `whole`, if there are several children.
    std::uint32_t only_part = 0;                   ///< The part's index, if there is only one child.
};

[[nodiscard]] std::uint32_t part_at(const Shape& shape, const JPH::SubShapeID& place);

}  // namespace meshsmith::physics::engine
