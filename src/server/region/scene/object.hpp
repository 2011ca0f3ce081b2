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

/// One prim of an object: an upload, or a parametric shape.
struct Prim {
    /// The pose is in the root's frame. The mesh is the upload's id, or for a shape its sculpt map's, if it has one.
    /// A GLB is one prim here, in the whole model's box. Its parts and faces are left out: regeneration changes them.
    protocol::ObjectPrim placed;
    ReferenceBox box;
    std::optional<PrimShape> shape;  ///< It does not hold the sculpt map's bytes.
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
    std::optional<Collision> mode;  ///< Without a mode, each prim collides as it was made.
    physics::BodyOptions material;
    physics::BodyState state;
};

/// Whether a whole model can have this size.
[[nodiscard]] bool is_model_scale(const DVec3& scale);

/// The last four digits of an object's id are zero, which leaves room for the ids of its prims.
[[nodiscard]] std::string new_object_id();

/// The id by which a viewer knows one part of one prim. The root's first part has the object's own id.
[[nodiscard]] std::string viewer_prim_id(const Object& object, std::size_t prim, std::size_t part);
[[nodiscard]] std::string object_id_of(std::string_view viewer_prim_id);

/// The ids of the uploads that the object is made of.
[[nodiscard]] std::set<std::string> assets_of(const Object& object);

[[nodiscard]] Json json_of(const physics::BodyState& state);
[[nodiscard]] Json json_of(const physics::BodyOptions& material);
[[nodiscard]] Json json_of(const Object& object);

/// Changes only the properties of the material that `fields` gives.
void read_material(Fields& fields, physics::BodyOptions& material);

/// Checks the owner and the prims as `read_object` does, so that an object which passes can be loaded again.
[[nodiscard]] std::expected<void, std::string> validate(const Object& object);

// These two check all that they read. The error is a sentence.
[[nodiscard]] std::expected<physics::BodyState, std::string> read_state(JsonView json);
[[nodiscard]] std::expected<Object, std::string> read_object(JsonView json);

}  // namespace meshsmith::scene
