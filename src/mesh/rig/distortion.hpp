#pragma once

#include <optional>

#include "mesh/model/model.hpp"
#include "meshsmith/finding.hpp"

/// Whether skinning leaves a mesh in the shape that it was modelled in.
namespace meshsmith::rig {

/// No shape slider scales a joint by this factor, and every collision volume's own scale is smaller than its inverse.
inline constexpr double most_stretch = 3;

/// Whether two transforms turn each axis the same way, whatever their scales. A collision volume's rest rotation is
/// within the tolerance.
[[nodiscard]] bool turn_alike(const glm::dmat3& one, const glm::dmat3& other);

/// Skins the high level with `moves`, and compares its edges with the modelled ones. It gives a refusal if much of the
/// mesh is stretched or crushed by more than `most_stretch`. Joint positions play no part, so they cannot mislead it.
[[nodiscard]] std::optional<Finding> check_distortion(const Model& model, std::span<const DMat4> moves);

}  // namespace meshsmith::rig
