#pragma once

#include "mesh/formats/gltf/primitive.hpp"
#include "mesh/formats/gltf/scene.hpp"

namespace meshsmith::gltf {

/// By mesh, then primitive. Only placed meshes are decoded, and each of them once.
using DecodedMeshes = std::vector<std::vector<DecodedPrimitive>>;

/// Primitives that cannot be read are left empty, with refusals.
[[nodiscard]] DecodedMeshes decode_meshes(const Document& document, std::span<const Placement> placements,
                                          Verdict& verdict);

}  // namespace meshsmith::gltf
