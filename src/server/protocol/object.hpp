#pragma once

#include "base/json_view.hpp"
#include "meshsmith/assemble.hpp"

namespace meshsmith::protocol {

inline constexpr std::size_t max_linkset_prims = 256;
inline constexpr double min_linkset_scale = 0.001;
inline constexpr double max_linkset_scale = 256;

/// A prim of a linkset that a viewer uploaded. Its pose is in the root's frame.
struct ObjectPrim {
    MeshPrim prim;
    std::string name;
    std::string shape_type = "convex";  ///< "prim", "none" or "convex".
};

/// A linkset that a viewer uploaded. The root prim is first.
struct Object {
    std::vector<ObjectPrim> prims;
    glm::dquat rotation{1, 0, 0, 0};  ///< The root's rotation at upload, which stands the whole linkset upright.
};

/// The placeholder that an upload uses for the id that the grid will give to its file of this index.
[[nodiscard]] std::string file_reference(std::size_t index);

/// A rotation is written as `[x, y, z, w]`.
[[nodiscard]] Json rotation_json(const glm::dquat& turn);
[[nodiscard]] Json faces_json(std::span<const FaceLook> faces);
[[nodiscard]] Json json_of(const ObjectPrim& prim);

/// Reads a prim without checking it. What is missing is read as something that `prim_fault` refuses.
[[nodiscard]] ObjectPrim read_prim(JsonView json);

/// Names what is wrong with a prim, if anything is, in words that follow "has a wrong".
[[nodiscard]] std::optional<std::string> prim_fault(const ObjectPrim& prim);

/// The canonical bytes of an object asset: `{version, rotation, prims}`.
[[nodiscard]] Json json_of(const Object& object);

/// Checks each prim, though not its ids. The error is a sentence that names the prim and the fault.
[[nodiscard]] std::expected<void, std::string> validate(const Object& object);

/// Reads what `json_of` wrote, and validates it.
[[nodiscard]] std::expected<Object, std::string> read_object(JsonView json);

}  // namespace meshsmith::protocol
