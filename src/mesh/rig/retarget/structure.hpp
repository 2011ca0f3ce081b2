#pragma once

#include "mesh/rig/retarget/map.hpp"

namespace meshsmith::rig {

/// Confirms that the mapped joints make a humanoid, and gives the rigid move that stands it upright and
/// facing +X, with its pelvis over the origin. Where they do not, it refuses and gives nothing.
[[nodiscard]] std::optional<DMat4> confirm_humanoid(const SourceRig& rig, const BoneMap& map, Findings& refusals);

/// A body's length along the legs and the trunk, from the ankles to the head, as a multiple of Bento's own.
[[nodiscard]] double relative_stature(const JointPositions& positions);

}  // namespace meshsmith::rig
