#pragma once

#include <functional>
#include <memory>
#include <span>

#include "mesh/materials/recipe.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::materials {

struct Texture {
    std::shared_ptr<const Bytes> codestream;  ///< Shared by recipes that came to the same pixels.
    PixelSize size;
    bool clipped = false;
    Picture thumbnail;  ///< A small copy, which is enough to draw the model at a distance.
};

/// A JPEG 2000 texture for each recipe, or a refusal for each image that does not decode.
/// `progress` is told the share of this work that each one was. Memory is bounded by making only a
/// few at a time, however many cores there are.
[[nodiscard]] Result<std::vector<Texture>> make_textures(std::span<const Recipe> recipes, std::span<const Image> images,
                                                         const std::function<void(double)>& progress);

}  // namespace meshsmith::materials
