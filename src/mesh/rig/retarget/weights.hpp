#pragma once

#include "mesh/rig/retarget/folding.hpp"

namespace meshsmith::rig {

/// Binds each vertex that no joint moves to the joint nearest to it, and says how many there were.
std::size_t bind_loose_vertices(Model& model, const SourceRig& rig, const BoneMap& map, const StickFigure& figure);

/// Moves the weights to Bento's joints, and keeps each vertex's heaviest.
TrimReport move_weights(Model& model, const BoneMap& map, std::size_t most_influences);

}  // namespace meshsmith::rig
