#pragma once

#include "mesh/formats/gltf/document.hpp"
#include "mesh/model/skin.hpp"

namespace meshsmith::gltf {

/// What a primitive's JOINTS_n and WEIGHTS_n hold.
struct Weights {
    /// One entry for each vertex, or none if there is a fault. The joints index a skin's list.
    std::vector<Influences> influences;
    std::vector<Index> joints;  ///< The joints that have any weight, in order.
    std::size_t most = 0;       ///< The most joints on one vertex.
    bool unnormalised = false;
    std::optional<Finding> fault;  ///< The caller must fill in its `where`.
};

[[nodiscard]] Weights decode_weights(const Document& document, const Primitive& primitive,
                                     std::span<const Index> vertices);

}  // namespace meshsmith::gltf
