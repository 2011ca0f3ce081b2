#pragma once

#include <map>

#include "mesh/model/skin.hpp"

namespace meshsmith::fitting {

struct TestPose {
    std::string name;
    /// By joint, degrees about X, then Y, then Z of the avatar at rest.
    std::map<std::string, DVec3, std::less<>> turns;
};

/// The poses that the previewer shows, under its names for them. web/src/stage/poses.ts has the same figures.
[[nodiscard]] std::vector<TestPose> test_poses();

/// For each joint of a skin that is bound to Bento, the transform from the model's space to the posed avatar's.
[[nodiscard]] std::vector<DMat4> moves_in(const TestPose& pose, const Skin& skin);

}  // namespace meshsmith::fitting
