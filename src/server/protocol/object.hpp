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

struct Object {
    std::vector<ObjectPrim> prims;
    glm::dquat rotation{1, 0, 0, 0};  ///< Of the root as it was uploaded, which stands the whole upright.
};

/// In an upload, what stands for the id that the grid will give to the bundle's file of this index.
[[nodiscard]] std::string file_reference(std::size_t index);

/// `[x, y, z, w]`
[[nodiscard]] Json rotation_json(const glm::dquat& turn);
[[nodiscard]] Json faces_json(std::span<const FaceLook> faces);
[[nodiscard]] Json json_of(const ObjectPrim& prim);

/// Of an item's prim or a manifest's part. What is wrong in one reads as zero.
[[nodiscard]] std::vector<FaceLook> read_faces(JsonView json);

/// The error names the fault, to follow "has a wrong".
[[nodiscard]] std::expected<ObjectPrim, std::string> read_prim(JsonView json);

/// The canonical bytes of an object asset: `{version, rotation, prims}`.
[[nodiscard]] Json json_of(const Object& object);

/// The error is a sentence that names the prim and the fault. Ids are not checked.
[[nodiscard]] std::expected<Object, std::string> read_object(JsonView json);

}  // namespace meshsmith::protocol
