#pragma once

#include <functional>
#include <memory>

#include "mesh/convert/manifest.hpp"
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

/// Gives the size and the parts of a prim that is a converted GLB, and null for any other.
using FindParts = std::function<std::shared_ptr<const Manifest>(const Prim&)>;

/// If `fields` has a `scale`, gives the root that scale, and the other prims their share of it. If a prim or one of its
/// parts would be sheared or out of range, it changes nothing and records a fault.
void apply_scale(Fields& fields, std::vector<Prim>& prims, const FindParts& find_parts);

/// Applies `fields` to the object, and returns the change to its state. The object must be thrown away if `fields` then
/// finishes with a fault.
Move apply_change(Fields& fields, Object& object, const FindParts& find_parts);

/// Whether one body's shape would serve for the other.
[[nodiscard]] bool have_same_shape(const Object& one, const Object& other);

}  // namespace meshsmith::scene
