#pragma once

#include "physics/jolt/library.hpp"
// Jolt's other headers must come after Jolt.h.
#include <Jolt/Physics/PhysicsSystem.h>

namespace meshsmith::physics::engine {

/// Fits Jolt's contacts to a world where anything may be a centimetre thick.
void allow_thin_shapes(JPH::PhysicsSystem& system);

}  // namespace meshsmith::physics::engine
