#pragma once

#include "formats/gltf/scene.hpp"

namespace meshsmith::gltf {

struct PlacedModel {
    Model model;
    /// How far vertices lie outside the declared world box on each axis, in metres, and the worst one's node.
    DVec3 overhang{0};
    Index overhanging_node = no_index;
};

/// Decodes and places every triangle. The caller has bounded the placed triangles and primitives,
/// which bounds the work. Primitives that cannot be read are left out, with refusals.
[[nodiscard]] PlacedModel read_model(const Document& document, std::span<const Placement> placements, Verdict& verdict);

}  // namespace meshsmith::gltf
