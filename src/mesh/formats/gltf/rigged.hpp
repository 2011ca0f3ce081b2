#pragma once

#include "mesh/formats/gltf/armature.hpp"
#include "mesh/formats/gltf/decoded_meshes.hpp"

/// Placing the primitives of a file that has skins.
namespace meshsmith::gltf {

/// Builds the scene's armature. There is none if the scene uses no skin, or after a refusal.
[[nodiscard]] std::optional<Armature> armature_of(const Document& document, std::span<const Placement> placements,
                                                  const DecodedMeshes& decoded, Findings& refusals);

/// What moves one placed primitive: its weights, or else the bone that its node hangs from, if any.
struct Rigging {
    const Armature& armature;
    const Placement& placement;
    Index skin;
    const Weights& weights;
};

// Both take a surface as decoded, and give it in the region's axes.
[[nodiscard]] Surface in_bind_pose(Surface surface, const Rigging& rigging);
[[nodiscard]] Surface in_rest_pose(Surface surface, const Rigging& rigging);

}  // namespace meshsmith::gltf
