#pragma once

#include "mesh/rig/retarget/bones.hpp"
#include "mesh/rig/retarget/source.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/options.hpp"

namespace meshsmith::rig {

enum class MappedBy { name, vrm, given, structure };

struct BoneMatch {
    Index source = no_index;
    MappedBy by{};
};

struct BoneMap {
    std::string_view convention;
    std::vector<BoneMatch> matches;  ///< For each of Bento's joints, the file's joint that stands where it does.
    std::vector<Index> targets;   ///< For each of the file's joints, the Bento joint that takes its weight, if known.
    std::vector<bool> set_aside;  ///< For each of the file's joints: the creator asked for it to be folded.

    [[nodiscard]] bool has(Index bone) const { return matches[bone].source != no_index; }
    [[nodiscard]] Index source(Index bone) const { return matches[bone].source; }
};

/// Maps joints by the creator's map, and then by VRM's table or by names. Bones that a humanoid needs may be missing.
[[nodiscard]] BoneMap map_joints(const SourceRig& rig, const Skin& skin, const JointMap& given, Findings& refusals);

[[nodiscard]] inline JointPositions moved(JointPositions positions, const DMat4& move) {
    for (std::optional<DVec3>& position : positions)
        if (position) position = transformed(move, *position);
    return positions;
}

/// Where the mapped bones are in the bind pose.
[[nodiscard]] JointPositions mapped_positions(const SourceRig& rig, const BoneMap& map);

}  // namespace meshsmith::rig
