#pragma once

#include "mesh/formats/gltf/writer.hpp"
#include "mesh/formats/opensim/object_reader.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "meshsmith/naming.hpp"

namespace meshsmith::archive {

/// The shapes that a mesh prim collides as in a simulator, named as collision proxies. There are none if its mesh has
/// no physics block, or the rules have no name for it.
[[nodiscard]] std::vector<gltf::BareShape> proxies_of(const opensim::Part& part, const slmesh::Asset& mesh,
                                                      const NamingRules& rules);

}  // namespace meshsmith::archive
