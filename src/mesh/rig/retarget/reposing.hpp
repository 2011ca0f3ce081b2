#pragma once

#include "mesh/rig/retarget/map.hpp"

namespace meshsmith::rig {

/// For each of Bento's joints.
struct TPose {
    std::vector<DMat4> moves;     ///< Rigid, from the bind pose to the upright T-pose.
    std::vector<double> degrees;  ///< How far it was turned against its parent.
    JointPositions positions;     ///< Where the mapped ones end up.
};

/// Turns the limbs and fingers of a confirmed humanoid to Bento's rest directions. The trunk and head stay as they are.
[[nodiscard]] TPose t_pose(const SourceRig& rig, const BoneMap& map, const DMat4& upright);

}  // namespace meshsmith::rig
