#pragma once

#include <optional>

#include "mesh/formats/slmesh/quantise.hpp"
#include "mesh/model/model.hpp"
#include "meshsmith/bytes.hpp"

/// How a model's materials are dealt out to the faces of a linkset's parts.
namespace meshsmith {

/// One level's faces, by material.
using PackedLevel = std::vector<std::vector<slmesh::Face>>;

struct PartLayout {
    std::vector<Index> faces;   ///< The material of each, eight at most. Every level uses the same slots.
    std::vector<Index> joints;  ///< Those that it needs, in rising order. Its weights give places in this list.
};

using FaceLayout = std::vector<PartLayout>;

struct PartLevel {
    Bytes block;
    std::size_t triangles = 0;
};

[[nodiscard]] PackedLevel pack_level(const SurfaceRefs& surfaces, const Model& model, slmesh::Precision precision);

/// As many faces for each material as it needs in any of the levels. No part has two of the model's joint sets.
[[nodiscard]] FaceLayout layout_for(std::span<const PackedLevel> levels, const Model& model);

/// A compressed block for each part. Nothing if the level needs more faces or joints than the layout has.
[[nodiscard]] std::optional<std::vector<PartLevel>> compress_level(PackedLevel level, const FaceLayout& layout);

}  // namespace meshsmith
