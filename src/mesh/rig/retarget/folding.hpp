#pragma once

#include "mesh/rig/retarget/map.hpp"

namespace meshsmith::rig {

/// The trunk, head and limbs of a mapped humanoid as lines, in the bind pose.
class StickFigure {
public:
    StickFigure(const SourceRig& rig, const BoneMap& map);

    struct Nearest {
        Index bone = pelvis;
        double distance = std::numeric_limits<double>::max();
    };

    /// The Bento bone that a point belongs to.
    [[nodiscard]] Nearest nearest(const DVec3& point) const;

private:
    struct Stick {
        Index bone;
        DVec3 from;
        DVec3 span;
        double girth;  ///< How far the body reaches round the stick, compared with a limb.
    };
    std::vector<Stick> sticks_;
};

/// Gives every joint a target: that of its nearest mapped ancestor, or, without one, the bone that it lies on.
/// It refuses the joints of a second body.
void fold_joints(const SourceRig& rig, const StickFigure& figure, BoneMap& map, Findings& refusals);

}  // namespace meshsmith::rig
