#pragma once

#include "mesh/rig/retarget/map.hpp"

namespace meshsmith::rig {

inline constexpr double avatar_height = 1.88;
inline constexpr double least_plausible_height = 0.5;
inline constexpr double most_plausible_height = 3;

/// How an upright body in a T-pose is brought to size and stood on z = 0.
struct BodyPlacement {
    DMat4 move{1};
    double shown_height = 0;  ///< The body's height in metres, as its file shows it.
    double scale = 1;         ///< The factor that is applied to that height.
    double crown = 0;         ///< The top of its head, after the move.
};

/// Works out the placement. `moves` take the file's joints to the T-pose, where the mapped bones are at `positions`.
[[nodiscard]] BodyPlacement place_body(const Model& model, const SourceRig& rig, const BoneMap& map,
                                       std::span<const DMat4> moves, const JointPositions& positions);

/// The mapped bones after the move, and with them those that the file lacks but a viewer bends or measures a body by.
[[nodiscard]] JointPositions placed_joints(JointPositions positions, const BodyPlacement& placement,
                                           const BoneMap& map);

}  // namespace meshsmith::rig
