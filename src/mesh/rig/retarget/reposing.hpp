#pragma once

#include "mesh/rig/retarget/map.hpp"

namespace meshsmith::rig {

/// How a body is brought to a T-pose. Each list has an entry for each of Bento's joints.
struct TPose {
    std::vector<DMat4> moves;     ///< The rigid transform from the bind pose to the upright T-pose.
    std::vector<double> degrees;  ///< How far the joint was turned against its parent.
    JointPositions positions;     ///< Where each mapped joint ends up.
};

/// Turns the limbs and fingers of a confirmed humanoid to Bento's rest directions. The trunk and head stay as they are.
[[nodiscard]] TPose t_pose(const SourceRig& rig, const BoneMap& map, const DMat4& upright);

}  // namespace meshsmith::rig
