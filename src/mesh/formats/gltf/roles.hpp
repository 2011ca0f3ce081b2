#pragma once

#include "mesh/formats/gltf/scene.hpp"

namespace meshsmith::gltf {

/// Makes placements proxies or levels of detail, by their own names or those of empty nodes above them. A hidden proxy
/// stays in use, and so does a hidden level of an object that shows. The nodes must form trees.
void assign_roles(const Document& document, const NamingRules& naming, std::vector<Placement>& placements);

}  // namespace meshsmith::gltf
