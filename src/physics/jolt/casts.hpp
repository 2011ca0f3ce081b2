#pragma once

#include "physics/jolt/library.hpp"
// Jolt's other headers must come after Jolt.h.
#include <Jolt/Physics/PhysicsSystem.h>

namespace meshsmith::physics::engine {

/// A hit in Jolt's terms: its `body` and `part` are still to be looked up.
struct JoltHit {
    JPH::BodyID body;
    JPH::SubShapeID place;
    Hit hit;
};

/// Finds the first body in the way of a cast. Each body's user data must be its `BodyId`.
[[nodiscard]] std::optional<JoltHit> first_hit(const JPH::PhysicsSystem& system, const Ray& ray, const Probe& probe);

}  // namespace meshsmith::physics::engine
