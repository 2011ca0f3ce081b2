#pragma once

#include "mesh/formats/gltf/document.hpp"
#include "mesh/formats/gltf/scene.hpp"
#include "mesh/model/skin.hpp"
#include "mesh/model/surface.hpp"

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

/// The largest coordinate that is allowed, so that squares and products of coordinates stay finite.
inline constexpr double max_coordinate = 1e9;

/// A primitive's triangles in its mesh's own space, with only the vertices that they use.
struct DecodedPrimitive {
    /// Normals are as stored: of any length, or none. The material is not set.
    Surface surface;
    Weights weights;  ///< These are decoded only if `with_weights` is set.
    DBox bounds;
    bool morphed = false;  ///< Morph targets have moved it, so its declared bounds do not hold.
    bool inexact_bounds = false;
    bool unnormalised_normals = false;
};

/// Decodes a readable primitive that has triangles, checking every index and value that it uses.
/// The caller must fill in a refusal's `where`.
[[nodiscard]] std::expected<DecodedPrimitive, Finding> decode_primitive(const Document& document,
                                                                        const Primitive& primitive,
                                                                        bool with_weights = false,
                                                                        const MorphWeights& morphs = {});

/// Adds the weighted morph targets to a surface that holds these `vertices`. Returns whether any applied.
bool apply_morphs(const Document& document, const Primitive& primitive, const MorphWeights& weights,
                  std::span<const Index> vertices, Surface& surface);

/// Decoded primitives, indexed by `Placement::shape` and then by primitive. Only placed shapes are decoded, each of
/// them once.
using DecodedMeshes = std::vector<std::vector<DecodedPrimitive>>;

/// Decodes the placed meshes in parallel. A primitive that cannot be read is left empty, with a refusal.
[[nodiscard]] DecodedMeshes decode_meshes(const Document& document, std::span<const Placement> placements,
                                          Verdict& verdict);

}  // namespace meshsmith::gltf
