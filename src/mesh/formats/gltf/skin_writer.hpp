#pragma once

#include <functional>

#include "mesh/formats/gltf/draft.hpp"
#include "mesh/formats/gltf/scene.hpp"
#include "mesh/model/model.hpp"

namespace meshsmith::gltf {

/// Adds a model's skin as the last skin, with nodes for the joints that are used or overridden and their ancestors.
/// Returns each joint's place in that skin. No joint may be sheared or mirrored at rest.
std::vector<Index> add_skin(Draft& draft, const Model& model);

/// Adds `JOINTS_0` and `WEIGHTS_0`. Each vertex has from one to four influences.
void add_influences(Draft& draft, const Surface& surface, std::span<const Index> places, Json& attributes);

/// A GLB without a skin, with `weighted`'s added to all that it draws. Everything else in the file is kept.
/// `influences_at` takes a point in the region's axes, and gives only joints that `weighted` uses.
[[nodiscard]] Bytes with_skin(ByteView file, const Document& document, std::span<const Placement> placements,
                              const Model& weighted, const std::function<Influences(const DVec3&)>& influences_at);

}  // namespace meshsmith::gltf
