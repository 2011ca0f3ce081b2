#pragma once

#include "mesh/convert/choose_levels.hpp"

namespace meshsmith {

/// Chooses the levels of all the meshes together, for the best look at their land impact.
/// A budget that cannot be met is disregarded.
[[nodiscard]] std::vector<MeshLevels> choose_by_look(const LevelInputs& inputs, const Options& options,
                                                     Findings& warnings);

}  // namespace meshsmith
