#pragma once

#include <glm/mat3x3.hpp>

#include "import/reader/formats/fbx_objects.hpp"

namespace meshsmith::import {

/// Where an FBX model is, and what it hands down to its children.
struct FbxPlacement {
    glm::dmat4 to_parent{1};
    glm::dmat4 world{1};
    glm::dmat3 stretch{1};  ///< What is left of `world` without the rotations of the model and those above it.
    DVec3 own_scale{1};
};

/// Folds a model's pivots, offsets and rotations into one matrix, and takes on its parent's scale as it asks to.
[[nodiscard]] FbxPlacement place_model(const FbxProperties& model, const FbxPlacement& parent);

/// The transform that moves a model's geometry, and not its children.
[[nodiscard]] glm::dmat4 geometric_transform(const FbxProperties& model);

}  // namespace meshsmith::import
