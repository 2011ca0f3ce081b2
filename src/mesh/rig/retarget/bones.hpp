#pragma once

#include <array>

#include "mesh/rig/skeleton.hpp"

/// The Bento bones that a humanoid has, by what they are.
namespace meshsmith::rig {

enum class Side { left, right, middle };

inline constexpr std::size_t finger_count = 5;

using FingerBones = std::array<Index, 3>;

struct SideBones {
    Side side{};
    Index eye, collar, shoulder, elbow, wrist, hip, knee, ankle, foot, toe;
    std::array<FingerBones, finger_count> fingers;  ///< The thumb comes first.
};

struct BodyBones {
    Index torso, chest, neck, head, skull, jaw;
    std::array<SideBones, 2> sides;  ///< Left, then right.
};

[[nodiscard]] const BodyBones& body_bones();

/// The bones without which a body is no humanoid.
[[nodiscard]] std::vector<Index> needed_bones();

[[nodiscard]] inline DVec3 standard_position(Index bone) {
    return bento()[bone].position;
}

/// Whether a Bento joint is `bone` or one of its descendants.
[[nodiscard]] bool hangs_from(Index joint, Index bone);

}  // namespace meshsmith::rig
