#pragma once

#include "mesh/formats/gltf/primitive.hpp"
#include "mesh/formats/gltf/scene.hpp"

namespace meshsmith::gltf {

/// Decoded primitives, indexed by mesh and then by primitive. Only placed meshes are decoded, each of them once.
using DecodedMeshes = std::vector<std::vector<DecodedPrimitive>>;

/// Decodes the placed meshes in parallel. A primitive that cannot be read is left empty, with a refusal.
[[nodiscard]] DecodedMeshes decode_meshes(const Document& document, std::span<const Placement> placements,
                                          Verdict& verdict);

}  // namespace meshsmith::gltf
