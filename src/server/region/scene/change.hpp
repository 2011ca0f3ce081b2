#pragma once

#include "server/region/scene/object.hpp"

/// What an owner may set, on rezzing an object or afterwards.
namespace meshsmith::scene {

/// A change to a body's state. What is absent stays as it is.
struct Move {
    std::optional<DVec3> position;
    std::optional<glm::dquat> rotation;
    std::optional<DVec3> linear_velocity;
    std::optional<DVec3> angular_velocity;
};

[[nodiscard]] physics::BodyState moved(physics::BodyState state, const Move& move);

[[nodiscard]] std::optional<DVec3> read_scale(Fields& fields);

/// Gives the root this scale, and the other prims their share of it. If one would be sheared or out of range, it
/// changes nothing and records a fault.
void resize(std::vector<Prim>& prims, const DVec3& scale, Fields& faults);

/// Applies `fields` to the object, and returns the change to its state. The object must be thrown away if `fields` then
/// finishes with a fault.
Move apply_change(Fields& fields, Object& object);

/// Whether one body's shape would serve for the other.
[[nodiscard]] bool have_same_shape(const Object& one, const Object& other);

}  // namespace meshsmith::scene
