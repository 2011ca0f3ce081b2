#pragma once

#include "mesh/formats/gltf/scene.hpp"

namespace meshsmith::gltf {

struct PlacedModel {
    Model model;
    /// How far vertices lie outside the declared world box on each axis, in metres, and the worst one's node.
    DVec3 overhang{0};
    Index overhanging_node = no_index;

    /// The most joints on one drawn vertex, and its primitive.
    std::size_t most_influences = 0;
    std::string most_influenced;
};

enum class Skins {
    kept,     ///< The model has the file's skin, if there is one, and is in its bind pose.
    applied,  ///< The model has no skin, and is in the pose that the file stores.
};

/// Decodes and places every triangle. The caller has bounded the placed triangles and primitives,
/// which bounds the work. Primitives that cannot be read are left out, with refusals.
[[nodiscard]] PlacedModel read_model(const Document& document, std::span<const Placement> placements, Verdict& verdict,
                                     Skins skins = Skins::kept);

}  // namespace meshsmith::gltf
