#pragma once

#include "mesh/formats/gltf/draft.hpp"
#include "mesh/model/model.hpp"

namespace meshsmith::gltf {

/// Writes all that a model knows of its materials, with their samplers and the images that they use.
/// Surfaces have one UV set, so a map that lies on another is left out.
void add_materials(Draft& draft, const Model& model);

}  // namespace meshsmith::gltf
