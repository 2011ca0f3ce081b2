#pragma once

#include "mesh/formats/gltf/document.hpp"
#include "mesh/formats/gltf/vertex_colours.hpp"
#include "mesh/formats/gltf/weights.hpp"

namespace meshsmith::gltf {

/// The largest coordinate that is allowed, so that squares and products of coordinates stay finite.
inline constexpr double max_coordinate = 1e9;

/// A primitive's triangles in its mesh's own space, with only the vertices that they use.
struct DecodedPrimitive {
    /// Normals are as stored: of any length, or none. The material is not set.
    Surface surface;
    VertexColours colours;
    Weights weights;  ///< These are decoded only if `with_weights` is set.
    DBox bounds;
    bool inexact_bounds = false;
    bool unnormalised_normals = false;
};

/// Decodes a readable primitive that has triangles, checking every index and value that it uses.
/// The caller must fill in a refusal's `where`.
[[nodiscard]] std::expected<DecodedPrimitive, Finding> decode_primitive(const Document& document,
                                                                        const Primitive& primitive,
                                                                        bool with_weights = false);

}  // namespace meshsmith::gltf
