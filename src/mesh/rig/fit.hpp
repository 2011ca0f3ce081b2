#pragma once

#include "mesh/rig/report.hpp"
#include "mesh/rig/skeleton.hpp"
#include "meshsmith/finding.hpp"

/// How a file's joints lie against Bento's.
namespace meshsmith::rig {

/// How far a joint may be from Bento's position, in metres. It is above the skeleton's own 2 mm difference between left
/// and right, and below the 7.81 mm between the closest two joints that position can tell apart.
inline constexpr double joint_tolerance = 0.005;

/// A joint of the file that has a Bento name.
struct NamedJoint {
    Index joint = no_index;  ///< The joint's index in Bento.
    DVec3 position{0};
    bool used = false;  ///< Some vertex is weighted to it.
};

struct Facing {
    int quarter_turns = 0;  ///< The turn about Z from the model's space to the skeleton's.
    bool mirrored = false;  ///< With that turn, its left and right are swapped.
};

/// The turn that best fits the joints to Bento's, or no turn if their positions cannot tell.
[[nodiscard]] Facing find_facing(std::span<const NamedJoint> joints);

[[nodiscard]] DMat4 turned_by(int quarter_turns);

enum class Agreement { agrees, disagrees, unproven };

[[nodiscard]] std::string_view to_string(Agreement agreement);

/// Whether a joint is where Bento has it. It is unproven if it is in place, but another joint rests there too.
[[nodiscard]] Agreement agreement_of(Index joint, const DVec3& position);

/// A whole rig agrees when no joint disagrees and at least one agrees.
[[nodiscard]] Agreement agreement_of(std::span<const Agreement> joints);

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

/// The refusal for those of a skin's joints that Bento does not have. It names the rig's family if that is known.
[[nodiscard]] Finding unknown_joints(const Skin& skin, std::span<const Joint* const> joints);

// These refusals name the joints that disagree, with their distances.
[[nodiscard]] Finding misplaced_joints(const Comparison& joints);
[[nodiscard]] Finding mirrored_rig(const Comparison& joints);

}  // namespace meshsmith::rig
