#pragma once

#include "import/reader/materials/source_material.hpp"
#include "import/reader/materials/texture_store.hpp"

namespace meshsmith::import {

/// The material with those of its maps that can be had, whose images are then in the draft. Adds to its losses.
[[nodiscard]] Material with_maps(SourceMaterial& described, TextureStore& textures);

}  // namespace meshsmith::import
