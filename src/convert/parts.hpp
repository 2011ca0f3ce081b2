#pragma once

#include <optional>

#include "formats/slmesh/quantise.hpp"
#include "meshsmith/bytes.hpp"
#include "model/model.hpp"

/// How a model's materials are dealt out to the faces of a linkset's parts.
namespace meshsmith {

/// One level's faces, by material.
using PackedLevel = std::vector<std::vector<slmesh::Face>>;

/// The material of each face. A part is eight in a row, and every level uses the same slots.
using FaceLayout = std::vector<Index>;

struct PartLevel {
    Bytes block;
    std::size_t triangles = 0;
};

[[nodiscard]] PackedLevel pack_level(const SurfaceRefs& surfaces, const Model& model, slmesh::Precision precision);

/// As many faces for each material as it needs in any of the levels.
[[nodiscard]] FaceLayout layout_for(std::span<const PackedLevel> levels);

[[nodiscard]] std::size_t part_count(const FaceLayout& layout);
[[nodiscard]] std::span<const Index> faces_of_part(const FaceLayout& layout, std::size_t part);

/// A compressed block for each part. Nothing if the level needs more faces than the layout has.
[[nodiscard]] std::optional<std::vector<PartLevel>> compress_level(PackedLevel level, const FaceLayout& layout);

}  // namespace meshsmith
