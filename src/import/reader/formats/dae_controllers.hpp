#pragma once

#include "import/reader/formats/dae_geometry.hpp"
#include "import/reader/scene/scene.hpp"

namespace meshsmith::import {

/// A geometry as its controllers leave it.
struct DaeShape {
    std::shared_ptr<const Mesh> mesh;
    std::vector<std::string> symbols;  ///< For each slot, the name by which an instance binds a material to it.
    glm::dmat4 bind_shape{1};
    std::vector<Joint> joints;  ///< Each has the name by which the skin refers to it, and no node yet.
    bool had_wrong_counts = false;
};

/// Reads a `geometry` or a `controller`. A morph is applied at its stored weights. The error is a phrase.
[[nodiscard]] std::expected<DaeShape, std::string> read_dae_shape(pugi::xml_node element, const DaeIndex& index,
                                                                  std::set<std::string_view>& dropped);

}  // namespace meshsmith::import
