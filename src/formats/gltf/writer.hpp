#pragma once

#include "meshsmith/bytes.hpp"
#include "model/model.hpp"

namespace meshsmith::gltf {

/// The high level as one mesh in glTF's axes, with a primitive for each surface. Images must be PNG.
[[nodiscard]] Bytes write_glb(const Model& model);

}  // namespace meshsmith::gltf
