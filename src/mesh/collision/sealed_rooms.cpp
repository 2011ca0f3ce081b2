#include "mesh/collision/sealed_rooms.hpp"

#include <algorithm>
#include <optional>

namespace meshsmith::collision {
namespace {

float cross_in_plan(const Vec2& a, const Vec2& b) {
    return a.x * b.y - a.y * b.x;
}

/// Where a triangle crosses the level of a point, from that point. Its front is on the right of the segment.
std::optional<std::array<Vec2, 2>> level_section(const Corners& corners, const Vec3& point) {
    std::optional<std::array<Vec2, 2>> segment;
    for (std::size_t k = 0; k < 3; ++k) {
        const Vec3 from = corners[k] - point;
        const Vec3 to = corners[(k + 1) % 3] - point;
        if ((from.z > 0) == (to.z > 0)) continue;
        if (!segment) segment.emplace();
        (*segment)[from.z > 0 ? 0 : 1] = glm::mix(Vec2(from), Vec2(to), from.z / (from.z - to.z));
    }
    return segment;
}

}  // namespace

int backs_seen_from(const Vec3& point, const TriangleMesh& mesh) {
    // The directions are off the axes, so that no ray runs along a wall.
    constexpr std::array<Vec2, rays_from_a_point> directions{Vec2(5, 2),   Vec2(2, 5),   Vec2(-2, 5), Vec2(-5, 2),
                                                             Vec2(-5, -2), Vec2(-2, -5), Vec2(2, -5), Vec2(5, -2)};
    constexpr float front_wins_a_tie = 1.001F;
    std::array<std::pair<float, bool>, rays_from_a_point> nearest;
    nearest.fill({std::numeric_limits<float>::max(), false});
    for (const Triangle& triangle : mesh.triangles) {
        const auto segment = level_section(at_corners(mesh.positions, triangle), point);
        if (!segment) continue;
        const auto [from, to] = *segment;
        for (std::size_t ray = 0; ray < directions.size(); ++ray) {
            const float first = cross_in_plan(directions[ray], from);
            const float second = cross_in_plan(directions[ray], to);
            if ((first > 0) == (second > 0)) continue;
            const bool is_back = second > 0;
            const float distance = cross_in_plan(from, to) / (second - first) * (is_back ? front_wins_a_tie : 1);
            if (distance > 0) nearest[ray] = std::min(nearest[ray], {distance, is_back});
        }
    }
    return static_cast<int>(std::ranges::count(nearest, true, &std::pair<float, bool>::second));
}

}  // namespace meshsmith::collision
