#pragma once

#include "mesh/collision/derive.hpp"
#include "mesh/convert/converted.hpp"
#include "mesh/formats/slmesh/writer.hpp"

namespace meshsmith {

/// Describes the collision in the manifest, whose size must be set, and adds its rendition if anything collides.
void add_collision(Converted& converted, const CollisionSource& source, std::string_view policy,
                   std::string_view shape_type);

/// Adds the result of `make_collision` in the same way, along with its warnings.
void add_collision(Converted& converted, const collision::CollisionResult& result, const Options& options);

/// The physics shape type with which a viewer's prim has this collision.
[[nodiscard]] std::string_view shape_type_of(const collision::CollisionResult& result, Target target);

/// Adds the collision to a Second Life mesh, as the physics blocks that the target's engines read.
void add_physics_blocks(slmesh::Blocks& blocks, const collision::CollisionResult& result, Target target);

/// Gives the model of a viewer's mesh its physics blocks as proxies.
void add_proxies(const slmesh::Asset& asset, Model& model);

}  // namespace meshsmith
