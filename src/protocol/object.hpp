#pragma once

#include "core/json_view.hpp"
#include "meshsmith/assemble.hpp"

namespace meshsmith::protocol {

inline constexpr std::size_t max_linkset_prims = 256;
inline constexpr double max_linkset_scale = 256;

/// A prim of a linkset that a viewer uploaded. Its pose is in the root's frame.
struct ObjectPrim {
    MeshPrim prim;
    std::string name;
    std::string shape_type = "convex";  ///< "prim", "none" or "convex".
};

struct Object {
    std::vector<ObjectPrim> prims;
    glm::dquat rotation{1, 0, 0, 0};  ///< Of the root as it was uploaded, which stands the whole upright.
};

/// In an upload, what stands for the id that the grid will give to the bundle's file of this index.
[[nodiscard]] std::string file_reference(std::size_t index);

/// The canonical bytes of an object asset: `{version, rotation, prims}`.
[[nodiscard]] Json json_of(const Object& object);

/// The error is a sentence that names the prim and the fault. Ids are not checked.
[[nodiscard]] std::expected<Object, std::string> read_object(JsonView json);

}  // namespace meshsmith::protocol
