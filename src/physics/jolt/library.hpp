#pragma once

// Jolt's other headers need this one first.
#include <Jolt/Jolt.h>

#include "physics/engine.hpp"

namespace meshsmith::physics::engine {

/// Initialises Jolt. It must be called before any of Jolt's objects is made.
void start_jolt();

[[nodiscard]] inline JPH::Vec3 to_jolt(const glm::dvec3& v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

[[nodiscard]] inline JPH::Quat to_jolt(const glm::dquat& q) {
    return {static_cast<float>(q.x), static_cast<float>(q.y), static_cast<float>(q.z), static_cast<float>(q.w)};
}

[[nodiscard]] inline glm::dvec3 from_jolt(JPH::Vec3Arg v) {
    return {v.GetX(), v.GetY(), v.GetZ()};
}

[[nodiscard]] inline glm::dquat from_jolt(JPH::QuatArg q) {
    return {q.GetW(), q.GetX(), q.GetY(), q.GetZ()};
}

}  // namespace meshsmith::physics::engine
