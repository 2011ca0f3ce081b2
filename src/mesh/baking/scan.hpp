#pragma once

#include "mesh/model/geometry.hpp"

namespace meshsmith::baking {

/// A triangle's corners on a plane.
using FlatCorners = std::array<DVec2, 3>;

[[nodiscard]] inline double cross_of(const DVec2& one, const DVec2& other) {
    return one.x * other.y - one.y * other.x;
}

[[nodiscard]] inline double flat_area(const FlatCorners& corners) {
    return std::abs(cross_of(corners[1] - corners[0], corners[2] - corners[0])) / 2;
}

[[nodiscard]] inline FlatCorners scaled(const FlatCorners& corners, const DVec2& scale) {
    return {corners[0] * scale, corners[1] * scale, corners[2] * scale};
}

/// Calls `visit(x, y, weights)` for each unit cell whose centre is in a triangle, with that centre's barycentric
/// weights. It takes no more than `most` columns and rows, from where the triangle is widest.
template <typename Visit>
void for_each_cell(const FlatCorners& corners, const DVec2& most, const Visit& visit) {
    const double twice_area = cross_of(corners[1] - corners[0], corners[2] - corners[0]);
    const BoxOf<DVec2> bounds = bounds_of(corners);
    if (std::abs(twice_area) < 1e-12 || largest(glm::max(-bounds.low, bounds.high)) > 1e12) return;
    DVec2 first = glm::ceil(bounds.low - 0.5);
    DVec2 last = glm::floor(bounds.high - 0.5);
    if (last.y - first.y >= most.y) {
        const double widest = corners[0].y + corners[1].y + corners[2].y - bounds.low.y - bounds.high.y;
        first.y = std::clamp(std::floor(widest - most.y / 2), first.y, last.y - most.y + 1);
        last.y = first.y + most.y - 1;
    }
    const DVec3 slopes =
        DVec3(corners[1].y - corners[2].y, corners[2].y - corners[0].y, corners[0].y - corners[1].y) / twice_area;
    for (auto y = static_cast<std::int64_t>(first.y); y <= static_cast<std::int64_t>(last.y); ++y) {
        const DVec2 start(first.x + 0.5, static_cast<double>(y) + 0.5);
        DVec3 weights;
        double from = 0;
        double to = last.x - first.x;
        for (int k = 0; k < 3; ++k) {
            weights[k] = cross_of(corners[(k + 1) % 3] - start, corners[(k + 2) % 3] - start) / twice_area;
            if (slopes[k] > 0) from = std::max(from, std::ceil(-weights[k] / slopes[k] - 1e-9));
            if (slopes[k] < 0) to = std::min(to, std::floor(-weights[k] / slopes[k] + 1e-9));
        }
        if (from > to) continue;
        const auto end = static_cast<std::int64_t>(std::min(to + 1, from + most.x));
        for (auto step = static_cast<std::int64_t>(from); step < end; ++step)
            visit(static_cast<std::int64_t>(first.x) + step, y, Vec3(weights + slopes * static_cast<double>(step)));
    }
}

}  // namespace meshsmith::baking
