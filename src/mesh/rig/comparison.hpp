#pragma once

#include "mesh/rig/fit.hpp"
#include "mesh/rig/report.hpp"
#include "meshsmith/finding.hpp"

/// What is said of a rig's joints: in the manifest, and in refusals and warnings.
namespace meshsmith::rig {

/// A joint of the file, and the Bento joint that it is compared with.
struct ComparedJoint {
    std::string name;  ///< The joint's name in the file.
    Index node = no_index;
    Index joint = no_index;  ///< The joint's index in Bento.
    DVec3 position{0};       ///< In the skeleton's space.
};

using Comparison = std::vector<ComparedJoint>;

[[nodiscard]] Agreement agreement_of(const Comparison& joints);

/// Describes the comparison for the manifest. The skin must be bound to Bento already.
[[nodiscard]] RigReport report_of(const Comparison& joints, const Skin& skin, int quarter_turns);

/// The refusal that names every one of these joints, which Bento does not have.
[[nodiscard]] Finding unknown_joints(std::span<const Joint* const> joints);

// These refusals name the joints that disagree, with their distances.
[[nodiscard]] Finding misplaced_joints(const Comparison& joints);
[[nodiscard]] Finding mirrored_rig(const Comparison& joints);

}  // namespace meshsmith::rig
