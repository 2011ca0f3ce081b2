#pragma once

#include "mesh/model/geometry.hpp"
#include "meshsmith/bytes.hpp"

namespace meshsmith::gltf {

/// Copies a GLB that the gate has admitted, with its default scene alone, under a new node of this scale.
[[nodiscard]] Bytes rescaled(ByteView glb, const DVec3& scale);

}  // namespace meshsmith::gltf
