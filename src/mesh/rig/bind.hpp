#pragma once

#include "mesh/model/model.hpp"
#include "mesh/rig/report.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::rig {

enum class Proportions {
    standard,  ///< A joint that is not where Bento has it is refused.
    own,       ///< A joint that is not where Bento has it becomes an override.
};

struct Binding {
    RigReport report;
    /// The model does not rest as its file is drawn, so a glTF client needs another GLB to match a viewer.
    bool reposed = false;
};

/// Binds a model whose joints have Bento's names to that skeleton, so that a viewer skins it as glTF does.
/// After a refusal the model keeps the skin of its file.
[[nodiscard]] Binding bind(Model& model, Proportions proportions, Verdict& verdict);

/// The report on a model that retargeting has bound.
[[nodiscard]] RigReport describe_joints(const Model& model);

}  // namespace meshsmith::rig
