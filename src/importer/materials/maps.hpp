#pragma once

#include "importer/materials/description.hpp"
#include "importer/materials/texture_shelf.hpp"

namespace meshsmith::import {

/// The material with those of its maps that can be had, whose images are then in the draft. Adds to its losses.
[[nodiscard]] Material with_maps(Description& described, TextureShelf& shelf);

}  // namespace meshsmith::import
