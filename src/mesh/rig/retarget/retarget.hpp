#pragma once

#include "mesh/model/model.hpp"
#include "mesh/rig/report.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/options.hpp"

namespace meshsmith::rig {

/// Takes a humanoid with the skin of its file to Bento: at avatar size, on the ground, facing +X in a
/// T-pose, with at most `most_influences` on each vertex and its own proportions as overrides.
/// Returns the map and the losses. After a refusal the model is not usable.
[[nodiscard]] RetargetReport retarget(Model& model, const JointMap& given, std::size_t most_influences,
                                      Verdict& verdict);

}  // namespace meshsmith::rig
