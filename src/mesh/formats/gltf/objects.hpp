#pragma once

#include "mesh/formats/gltf/scene.hpp"

namespace meshsmith::gltf {

/// Gives a model that `read_model` made its `objects`, and settles which of them each proxy collides for.
/// The document's nodes must form trees.
void add_objects(const Document& document, const NamingRules& naming, Model& model);

}  // namespace meshsmith::gltf
