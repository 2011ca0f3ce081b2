#pragma once

#include <expected>
#include <span>

#include "mesh/materials/recipe.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::materials {

struct Baked {
    Picture picture;
    bool clipped = false;  ///< The gain made some of it brighter than a texture can be.
};

/// Decodes, resizes and combines a recipe's images. A refusal names an image that does not decode.
[[nodiscard]] std::expected<Baked, Finding> bake(const Recipe& recipe, std::span<const Image> images);

}  // namespace meshsmith::materials
