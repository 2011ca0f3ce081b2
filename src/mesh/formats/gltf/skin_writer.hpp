#pragma once

#include "mesh/formats/gltf/draft.hpp"
#include "mesh/model/model.hpp"

namespace meshsmith::gltf {

/// Adds a model's skin as skin 0, with nodes for the joints that are used or overridden and their ancestors.
/// Returns each joint's place in that skin. No joint may be sheared or mirrored at rest.
std::vector<Index> add_skin(Draft& draft, const Model& model, bool locks_scale);

/// Adds `JOINTS_0` and `WEIGHTS_0`. Each vertex has from one to four influences.
void add_influences(Draft& draft, const Surface& surface, std::span<const Index> places, Json& attributes);

}  // namespace meshsmith::gltf
