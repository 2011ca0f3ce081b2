#pragma once

#include "mesh/formats/gltf/document.hpp"

/// Turning a model about the vertical, by degrees anticlockwise as seen from above.
namespace meshsmith::gltf {

/// Adds a last node above the default scene, which turns it.
void turn_scene(Document& document, double degrees);

/// An accepted GLB with the node that `turn_scene` added to its document, and with no other scene.
[[nodiscard]] Bytes turned_glb(ByteView file, const Document& turned);

}  // namespace meshsmith::gltf
