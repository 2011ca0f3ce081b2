#pragma once

#include <expected>

#include "mesh/formats/slprim/packed_reader.hpp"
#include "mesh/model/geometry.hpp"
#include "meshsmith/prim.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith::opensim {

enum class AssetType { texture = 0, sound = 1, object = 6, notecard = 7, script = 10, animation = 20, material = 57 };

enum class PhysicsShape { prim, none, convex };

struct Part {
    std::string name;
    bool is_root = false;
    Pose pose;        ///< The pose in the region, even for a child. It is finite, and its scale is positive.
    PrimShape shape;  ///< A sculpt's type and map are not here, but in `extra`.
    Bytes texture_entry;
    slprim::ExtraParams extra;
    slprim::TextByFace overrides;
    std::vector<AssetType> contents;  ///< The type of each item in the prim's inventory, named in the enum or not.
    PhysicsShape physics = PhysicsShape::prim;
    bool is_plant = false;  ///< A tree or grass, which a viewer draws from its own files.
    bool has_particles = false;
    bool has_texture_animation = false;
    bool has_floating_text = false;
};

struct Object {
    std::string name;
    std::string id;
    std::vector<Part> parts;  ///< Each linkset's parts follow its root. The parts of a phantom have no physics shape.
};

/// The box, in the region's axes, round a prim's own box.
[[nodiscard]] DBox box_round(const Pose& pose);

/// Reads a linkset from an OAR or an IAR, or all those of a `CoalescedObject` as one. An error is a phrase.
[[nodiscard]] std::expected<Object, std::string> read_object(ByteView xml);

struct Item {
    std::string name;
    std::string id;
    AssetType type{};
    std::string asset;
};

[[nodiscard]] std::expected<Item, std::string> read_item(ByteView xml);

}  // namespace meshsmith::opensim
