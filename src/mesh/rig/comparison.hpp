#pragma once

#include "mesh/rig/fit.hpp"
#include "mesh/rig/report.hpp"
#include "meshsmith/finding.hpp"

/// What is said of a rig's joints: in the manifest, and in refusals and warnings.
namespace meshsmith::rig {

struct Compared {
    std::string name;  ///< In the file.
    Index node = no_index;
    Index joint = no_index;  ///< Bento's.
    DVec3 position{0};       ///< In the skeleton's space.
};

using Comparison = std::vector<Compared>;

[[nodiscard]] Outcome outcome_of(const Comparison& joints);

/// The skin must be bound to Bento already.
[[nodiscard]] RigReport report_of(const Comparison& joints, const Skin& skin, int quarter_turns);

/// Every one of them by name.
[[nodiscard]] Finding unknown_joints(std::span<const Joint* const> joints);

// These name the joints that disagree, with their distances.
[[nodiscard]] Finding misplaced_joints(const Comparison& joints);
[[nodiscard]] Finding mirrored_rig(const Comparison& joints);

}  // namespace meshsmith::rig
