#pragma once

#include <map>

#include "mesh/model/skin.hpp"
#include "support/glb_builder.hpp"

namespace meshsmith::testing {

/// In the avatar's axes: it faces +X, with Z up.
struct TestJoint {
    std::string name;
    std::string parent;  ///< An earlier joint, or none.
    DVec3 position{0};
};

/// The named joints at Bento's positions, each under the nearest of its Bento ancestors among them.
/// Parents come first in `names`.
[[nodiscard]] std::vector<TestJoint> bento_joints(const std::vector<std::string>& names);

/// From the pelvis to the head, wrists and toes, with the rotated collision volume BELLY.
[[nodiscard]] std::vector<TestJoint> bento_body();

struct RigStyle {
    /// Each joint's node has a rotation of its own, as in any real file.
    bool arbitrary_frames = true;
    /// From the avatar's axes to the region's, before the axis map. Linden's files are turned by a quarter.
    DMat4 placement{1};
    /// Joints' rotations about themselves, in the avatar's axes, that the nodes store but the skin was not bound in.
    std::map<std::string, DMat4> stored_pose;
};

/// Node n is joint n, and skin 0 lists them in that order. There is no mesh yet.
[[nodiscard]] GlbBuilder armature(const std::vector<TestJoint>& joints, const RigStyle& style = {});

/// Adds a mesh on skin 0, and returns its node. The surface is in glTF's axes, and has influences.
std::size_t add_skinned(GlbBuilder& builder, const Surface& surface, std::string_view name = "Body",
                        Json material = {});

/// For each joint, a lopsided box beside it whose corners blend it with its parent. In glTF's axes.
[[nodiscard]] Surface flesh(const std::vector<TestJoint>& joints, const RigStyle& style = {});

/// The armature with its flesh.
[[nodiscard]] GlbBuilder rigged(const std::vector<TestJoint>& joints, const RigStyle& style = {});

[[nodiscard]] DMat4 rotation(double degrees, const DVec3& axis);

}  // namespace meshsmith::testing
