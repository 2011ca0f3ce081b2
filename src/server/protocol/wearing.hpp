#pragma once

#include <expected>

#include <glm/ext/quaternion_double.hpp>

#include "base/json_view.hpp"
#include "mesh/rig/skeleton.hpp"

namespace meshsmith::protocol {

// Both are the viewer's limits.
inline constexpr std::size_t max_attachments = 38;
inline constexpr double farthest_from_point = 3.5;

struct AttachmentPoint {
    const rig::BentoJoint& joint;
    std::uint64_t number;  ///< A viewer knows the point by this.
};

/// The name may be in any letter case, and have `_` for a space. Null if there is no such point.
[[nodiscard]] const AttachmentPoint* find_attachment_point(std::string_view name);

/// Lists each point as `{name, number, joint, position, rotation}`, where the pose is in that joint's frame.
[[nodiscard]] Json attachment_points_json();

/// A request to wear an item. The pose is in the point's frame.
struct Wearing {
    std::string item_id;
    const AttachmentPoint* point = nullptr;
    DVec3 position{0};
    std::optional<glm::dquat> rotation;
};

/// The error is a sentence for the user.
[[nodiscard]] std::expected<Wearing, std::string> read_wearing(JsonView json);

}  // namespace meshsmith::protocol
