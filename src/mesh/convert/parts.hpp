#pragma once

#include <optional>

#include "mesh/formats/slmesh/quantise.hpp"
#include "mesh/model/model.hpp"
#include "meshsmith/bytes.hpp"

/// How a model's materials are dealt out to the faces of a linkset's parts.
namespace meshsmith {

/// One level's faces, indexed by material.
using PackedLevel = std::vector<std::vector<slmesh::Face>>;

struct PartLayout {
    std::vector<Index> faces;   ///< The material of each face, eight at most. Every level uses the same slots.
    std::vector<Index> joints;  ///< The joints that the part needs, in rising order. Its weights index this list.
};

using FaceLayout = std::vector<PartLayout>;

struct PartLevel {
    Bytes block;
    std::size_t triangles = 0;
};

[[nodiscard]] PackedLevel pack_level(const SurfaceRefs& surfaces, const Model& model, slmesh::Precision precision);

/// Gives each material as many faces as it needs in any level. No part mixes two of the model's joint sets.
[[nodiscard]] FaceLayout layout_for(std::span<const PackedLevel> levels, const Model& model);

/// Compresses a block for each part, or gives nothing if the level needs more faces or joints than the layout has.
[[nodiscard]] std::optional<std::vector<PartLevel>> compress_level(PackedLevel level, const FaceLayout& layout);

}  // namespace meshsmith
