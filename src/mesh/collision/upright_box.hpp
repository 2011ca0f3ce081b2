#pragma once

#include <optional>

#include "mesh/collision/frame.hpp"

namespace meshsmith::collision {

/// A turn about the vertical.
struct Heading {
    Vec2 forward{1, 0};

    [[nodiscard]] Vec3 to_own(const Vec3& point) const {
        return {point.x * forward.x + point.y * forward.y, point.y * forward.x - point.x * forward.y, point.z};
    }
    [[nodiscard]] Vec3 from_own(const Vec3& point) const { return Heading{{forward.x, -forward.y}}.to_own(point); }
    [[nodiscard]] Box own_bounds(std::span<const Vec3> points) const;
};

/// The heading in which a shape's footprint fits the smallest rectangle. The frame's own wins a near tie.
[[nodiscard]] Heading heading_of(const Polytope& shape);

/// The smallest box round a shape that has a level top, or nothing if it would leave the frame's bounds.
[[nodiscard]] std::optional<Polytope> upright_box(const Polytope& shape, const Frame& frame);

}  // namespace meshsmith::collision
