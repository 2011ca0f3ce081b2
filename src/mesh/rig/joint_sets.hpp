#pragma once

#include <bitset>

#include "mesh/model/model.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::rig {

/// Some of Bento's joints, by their places in its table.
using JointSet = std::bitset<256>;

/// For each material of a model bound to Bento, what a mesh must list to skin it alone: the joints
/// that it uses at any level, and their overridden ancestors.
[[nodiscard]] std::vector<JointSet> joints_by_material(const Model& model);

/// The joints of a set, in the order of Bento's table.
[[nodiscard]] std::vector<Index> joints_in(const JointSet& set);

/// Where a model bound to Bento needs more than `most_joints`, cuts its surfaces into sets that each
/// fit one mesh, and fills in `joint_sets`, in rising order. A material that spans sets is copied.
/// Refuses if some triangle alone does not fit.
void split_by_joints(Model& model, std::size_t most_joints, Verdict& verdict);

}  // namespace meshsmith::rig
