#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mesh/model/skin.hpp"

/// The Bento skeleton, in metres: it faces +X, its left is +Y, and it rests in a T-pose on z = 0.
namespace meshsmith::rig {

enum class Kind { bone, volume, attachment };

struct BentoJoint {
    std::string_view name;
    Kind kind{};
    Index parent = no_index;  ///< A parent comes before its children.
    DVec3 offset{0};          ///< The offset from the parent, which is always a bone, and so has the avatar's axes.
    DVec3 position{0};
    /// The rest rotation. A volume turns about X, Y, then Z; an attachment point about Z, Y, then X.
    DVec3 degrees{0};
    DVec3 scale{1};
    std::vector<std::string> aliases;
};

/// Bones, collision volumes and attachment points. An index into it names a joint.
[[nodiscard]] std::span<const BentoJoint> bento();

inline constexpr Index pelvis = 0;

/// Finds a joint by its name or an alias. Case matters: "chest", "CHEST" and "Chest" are three joints.
[[nodiscard]] std::optional<Index> find_joint(std::string_view name);

/// A joint's rest rotation and scale, with no translation.
[[nodiscard]] DMat4 rest_frame(const BentoJoint& joint);

/// The viewer ignores an override that is no farther than this from the standard offset.
inline constexpr double least_override = 0.0001;

/// For each of Bento's joints, where it is; nothing for one that keeps its standard offset from its parent.
using JointPositions = std::vector<std::optional<DVec3>>;

/// The whole skeleton, bound as it rests, with overrides that bring its joints to `positions`.
/// With no positions given, it is the standard skeleton. Its pelvis offset stands what is at z = 0 on the ground.
[[nodiscard]] Skin bento_skin(const JointPositions& positions = {});

}  // namespace meshsmith::rig
