#pragma once

#include "base/json.hpp"
#include "mesh/collision/derive.hpp"
#include "mesh/formats/slmesh/writer.hpp"
#include "meshsmith/convert.hpp"

namespace meshsmith {

/// Fills in `conversion.collision`, adds the `collision` rendition if anything collides, and returns the
/// manifest's entry. The conversion's box and scale must be set.
[[nodiscard]] Json add_collision(Conversion& conversion, const CollisionSource& source, std::string_view policy,
                                 std::string_view shape_type);

/// The same for what was made under these options, with its warnings.
[[nodiscard]] Json add_collision(Conversion& conversion, const collision::Made& made, const Options& options);

/// The same shapes, for a viewer's mesh.
void add_physics_blocks(slmesh::Blocks& blocks, const collision::Made& made);

/// A viewer's physics blocks, as the proxies of its model.
[[nodiscard]] std::vector<Proxy> proxies_of(const slmesh::Asset& asset);

}  // namespace meshsmith
