#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/geometry.hpp"

namespace meshsmith::collision {

struct Plane {
    DVec3 normal{0};  ///< Of unit length, pointing out.
    double offset = 0;

    [[nodiscard]] double height_of(const DVec3& point) const { return glm::dot(normal, point) - offset; }
};

struct ConvexHull {
    std::vector<DVec3> vertices;
    std::vector<Plane> planes;
};

/// Nothing if the points span no volume.
[[nodiscard]] std::optional<ConvexHull> convex_hull(std::span<const DVec3> points);

}  // namespace meshsmith::collision
