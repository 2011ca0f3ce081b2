#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"

/// Convex hulls by qhull, which shares no code with the product's own.
namespace meshsmith::testing {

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
[[nodiscard]] std::optional<ConvexHull> qhull_of(std::span<const DVec3> points);

}  // namespace meshsmith::testing
