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
    std::uint64_t number;  ///< By which a viewer knows it.
};

/// In any case, and with `_` for a space. Null if there is none.
[[nodiscard]] const AttachmentPoint* find_attachment_point(std::string_view name);

/// Each one's `{name, number, joint, position, rotation}`, where the pose is in that joint's frame.
[[nodiscard]] Json attachment_points_json();

/// A request to wear an item. The pose is in the point's frame.
struct Wearing {
    std::string item_id;
    const AttachmentPoint* point = nullptr;
    DVec3 position{0};
    std::optional<glm::dquat> rotation;
};

/// The error is a sentence.
[[nodiscard]] std::expected<Wearing, std::string> read_wearing(JsonView json);

}  // namespace meshsmith::protocol
