#include "server/protocol/parts.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include <glm/gtc/quaternion.hpp>

#include "server/protocol/object.hpp"

namespace meshsmith::protocol {
namespace {

/// Makes a sheared box square again by Gram-Schmidt, longest side first, so that a door's leaf stays in its plane.
Pose nearest_box(const Pose& part, const DVec3& factor) {
    const glm::dmat3 axes = glm::mat3_cast(part.rotation);
    const auto side_of = [&](int axis) { return axes[axis] * factor * part.scale[axis]; };
    std::array order{0, 1, 2};
    std::ranges::stable_sort(order, std::greater(), [&](int axis) { return glm::length(side_of(axis)); });

    Pose box{.position = part.position * factor};
    glm::dmat3 squared(0);
    for (const int axis : order) {
        const DVec3 side = side_of(axis) - squared * (side_of(axis) * squared);
        box.scale[axis] = glm::length(side);
        squared[axis] = side / box.scale[axis];
    }
    box.rotation = glm::normalize(glm::quat_cast(squared));
    return box;
}

}  // namespace

std::optional<DVec3> stretch_of(const glm::dquat& rotation, const DVec3& factor) {
    constexpr double unseen_shear = 2e-3;
    const glm::dmat3 axes = glm::mat3_cast(rotation);
    DVec3 stretch;
    for (int axis = 0; axis < 3; ++axis) {
        const DVec3 stretched = axes[axis] * factor;
        stretch[axis] = glm::length(stretched);
        if (glm::distance(stretched / stretch[axis], axes[axis]) > unseen_shear) return std::nullopt;
    }
    return stretch;
}

DVec3 resize_factor(const Manifest& manifest, const DVec3& scale) {
    const ModelSize size = manifest.size.value_or(ModelSize{});
    // A flat model draws the same at any thickness, so only what passes a prim's least thickness is a stretch.
    const DVec3 least =
        glm::mix(DVec3(0), DVec3(min_prim_scale), glm::lessThanEqual(size.box.extent, DVec3(min_reference_extent)));
    return glm::max(scale, least) / glm::max(size.scale, least);
}

Pose resized_part(const Pose& part, const DVec3& factor) {
    const std::optional<DVec3> stretch = stretch_of(part.rotation, factor);
    Pose pose =
        stretch ? Pose{part.position * factor, part.rotation, part.scale * *stretch} : nearest_box(part, factor);
    pose.scale = glm::max(pose.scale, min_linkset_scale);
    return pose;
}

Pose placed_in(const Pose& prim, const Pose& part) {
    return {.position = prim.position + prim.rotation * part.position,
            .rotation = prim.rotation * part.rotation,
            .scale = part.scale};
}

}  // namespace meshsmith::protocol
