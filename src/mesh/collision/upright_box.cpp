#include "mesh/collision/upright_box.hpp"

#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/convex_hull.hpp"

namespace meshsmith::collision {

Box Heading::own_bounds(std::span<const Vec3> points) const {
    Box bounds;
    for (const Vec3& point : points) bounds.add(to_own(point));
    return bounds;
}

Heading heading_of(const Polytope& shape) {
    constexpr float worth_turning = 0.93F;
    constexpr std::size_t most_tried = 100;
    const auto area_at = [&](const Heading& heading) {
        const Vec3 extent = heading.own_bounds(shape.vertices).extent();
        return extent.x * extent.y;
    };
    Heading best;
    float least = worth_turning * area_at(best);
    for (std::size_t face = 0; face < shape.faces.size(); face += shape.faces.size() / most_tried + 1) {
        const Corners corners = at_corners(shape.vertices, shape.faces[face]);
        for (std::size_t k = 0; k < 3; ++k) {
            const Heading heading{unit_or(Vec2(corners[(k + 1) % 3] - corners[k]), Vec2(1, 0))};
            if (const float area = area_at(heading); area < least) std::tie(best, least) = std::pair(heading, area);
        }
    }
    return best;
}

std::optional<Polytope> upright_box(const Polytope& shape, const Frame& frame) {
    constexpr float rounding = 4 * lattice_step;
    const Heading heading = heading_of(shape);
    std::vector<Vec3> corners = corners_of(heading.own_bounds(shape.vertices));
    for (Vec3& corner : corners) {
        const Vec3 placed = heading.from_own(corner);
        corner = glm::clamp(placed, frame.bounds.low, frame.bounds.high);
        if (glm::distance(placed, corner) > rounding) return std::nullopt;
    }
    return convex_hull(corners);
}

}  // namespace meshsmith::collision
