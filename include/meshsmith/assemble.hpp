#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "meshsmith/bytes.hpp"
#include "meshsmith/face.hpp"
#include "meshsmith/policy.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith {

/// A prim that wraps a Second Life mesh, with its pose and the look of each face.
struct MeshPrim {
    std::string mesh;  ///< The id of a Second Life mesh.
    Pose pose;
    std::vector<FaceLook> faces;  ///< Indexed by the mesh's face numbers. Faces past the end are plain white.
};

/// Gives the bytes of a mesh, material or JPEG 2000 texture, or nothing if there is no such asset.
/// The function is called once for each id, on the calling thread.
using FindAsset = std::function<std::optional<Bytes>(std::string_view id)>;

struct Assembly {
    Bytes glb;
    Findings warnings;
};

/// Builds one textured GLB, in metres, of the prims' high levels where their poses put them.
/// A missing or damaged mesh is a refusal. A missing or damaged material or texture is a warning,
/// and its faces are drawn without it.
[[nodiscard]] Result<Assembly> assemble_glb(std::span<const MeshPrim> prims, const FindAsset& find,
                                            const Policy& policy = {});

/// Works like `assemble_glb`, but if every prim's mesh is rigged, the GLB is skinned as the meshes are worn together:
/// on one skeleton with all their joint overrides, and without regard to their poses.
[[nodiscard]] Result<Assembly> assemble_worn_glb(std::span<const MeshPrim> prims, const FindAsset& find,
                                                 const Policy& policy = {});

}  // namespace meshsmith
