#pragma once

#include "mesh/formats/opensim/object_reader.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/model/model.hpp"

/// The shapes that a prim collides as in a simulator, in its unit box.
namespace meshsmith::archive {

/// Those of a mesh. There are none if it has no physics block.
[[nodiscard]] std::vector<Proxy> proxies_of(const slmesh::Asset& mesh, opensim::PhysicsShape shape);

/// Those of a parametric or sculpted prim, which collides as the faces that it draws.
[[nodiscard]] std::vector<Proxy> proxies_of(const Surfaces& faces, opensim::PhysicsShape shape);

}  // namespace meshsmith::archive
