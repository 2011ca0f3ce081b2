#pragma once

#include <set>

#include "meshsmith/physics.hpp"
#include "meshsmith/prim.hpp"
#include "server/protocol/fields.hpp"
#include "server/protocol/object.hpp"

/// A region's objects: what they are, how they collide and move, and how they cross to another region.
namespace meshsmith::scene {

using protocol::Fields;

/// How far a prim may be from its root.
inline constexpr double longest_link = 1024;

enum class Motion { fixed, dynamic, phantom };

/// An upload, or a parametric shape.
struct Prim {
    /// Its pose is in the root's frame. Its mesh is the upload, or else a sculpt's map or nothing.
    /// A GLB's faces are left out, since regeneration changes them.
    protocol::ObjectPrim placed;
    ReferenceBox box;
    std::optional<PrimShape> shape;  ///< Without its map.
};

/// All that is stored of an object, and all that crosses a border. It holds no cooked bytes.
struct Object {
    std::string id;
    std::string owner;
    std::string name;
    std::string description;
    std::vector<Prim> prims;  ///< The root is first, at the origin and unturned.
    Motion motion = Motion::fixed;
    bool is_halted = false;         ///< The region made it static, for slowing the simulation down.
    std::optional<Collision> mode;  ///< Absent, each prim collides as it was made.
    physics::BodyOptions material;
    physics::BodyState state;
};

/// Its last four digits are zero, which leaves room for the ids of its prims.
[[nodiscard]] std::string new_object_id();

/// By which a viewer knows one part of one prim. The first is the object's own.
[[nodiscard]] std::string viewer_prim_id(std::string_view object_id, std::size_t prim, std::size_t part);
[[nodiscard]] std::string object_id_of(std::string_view viewer_prim_id);

/// The uploads that it is made of.
[[nodiscard]] std::set<std::string> assets_of(const Object& object);

[[nodiscard]] Json json_of(const physics::BodyState& state);
[[nodiscard]] Json json_of(const physics::BodyOptions& material);
[[nodiscard]] Json json_of(const Object& object);

/// What `fields` leaves out is kept.
void read_material(Fields& fields, physics::BodyOptions& material);

// Each checks all that it reads. The error is a sentence.
[[nodiscard]] std::expected<physics::BodyState, std::string> read_state(JsonView json);
[[nodiscard]] std::expected<Object, std::string> read_object(JsonView json);

}  // namespace meshsmith::scene
