#pragma once

#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith::render {

/// A camera that is too far away for perspective, and a grid of samples round a box at the origin.
/// Sample (x, y) lies at those whole coordinates, with y upward.
struct View {
    Vec3 toward{1, 0, 0};  ///< The unit vector from the model to the camera.
    Vec3 right{0, 1, 0};
    Vec3 up{0, 0, 1};
    float scale = 1;  ///< Samples to a unit of length.
    Vec2 centre{0};
    int width = 0;
    int height = 0;

    [[nodiscard]] std::size_t area() const { return static_cast<std::size_t>(width) * height; }

    /// A point's place on the grid, and how many samples' widths it stands towards the camera.
    [[nodiscard]] Vec3 project(const Vec3& point) const {
        return Vec3(glm::dot(point, right), glm::dot(point, up), glm::dot(point, toward)) * scale + Vec3(centre, 0);
    }

    [[nodiscard]] Vec3 unproject(const Vec3& at) const {
        return (right * (at.x - centre.x) + up * (at.y - centre.y) + toward * at.z) / scale;
    }

    /// The number of the nearest sample. The outermost samples are always empty, and stand for all beyond them.
    [[nodiscard]] std::size_t sample_at(const Vec2& at) const {
        const glm::ivec2 nearest(glm::clamp(at + 0.5F, Vec2(0), Vec2(width - 1, height - 1)));
        return static_cast<std::size_t>(nearest.y) * width + nearest.x;
    }
};

/// Views of a box from all round, above and below included. Most are from near the horizon, as people see distant
/// things. `samples` is how many span the box's radius, and the grid's sides are multiples of `multiple`.
/// Sets of different counts share no direction.
[[nodiscard]] std::vector<View> views_round(const Vec3& extent, std::size_t count, float samples, int multiple = 1);

/// Twice a projected triangle's area, which is negative if it is seen from behind.
[[nodiscard]] inline float doubled_area(const Corners& projected) {
    const auto& [a, b, c] = projected;
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Calls `visit(sample, weights)` for each sample of a grid that a projected triangle covers.
/// Returns the work done, which is the number of rows and samples.
template <typename Visit>
std::size_t rasterise(const Corners& projected, int width, int height, const Visit& visit) {
    const auto& [a, b, c] = projected;
    const Vec2 low = glm::max(glm::ceil(Vec2(glm::min(glm::min(a, b), c))), 0.0F);
    const Vec2 high = glm::min(glm::floor(Vec2(glm::max(glm::max(a, b), c))), Vec2(width - 1, height - 1));
    const float area = doubled_area(projected);
    if (low.x > high.x || low.y > high.y || !(std::abs(area) > 1e-9F)) return 0;

    const Vec3 per_column = Vec3(b.y - c.y, c.y - a.y, a.y - b.y) / area;
    const Vec3 per_row = Vec3(c.x - b.x, a.x - c.x, b.x - a.x) / area;
    const Vec3 columns_per_weight = 1.0F / per_column;
    // A little overlap keeps rounding from opening a crack between neighbours.
    constexpr float overlap = 1e-3F;
    std::size_t work = 0;
    for (int y = static_cast<int>(low.y); y <= static_cast<int>(high.y); ++y, ++work) {
        const Vec3 under_a = Vec3(1, 0, 0) + per_row * (static_cast<float>(y) - a.y);
        float first = low.x;
        float last = high.x;
        for (int k = 0; k < 3; ++k) {
            const float crossing = a.x - under_a[k] * columns_per_weight[k];
            if (per_column[k] > 0) first = std::max(first, crossing - overlap);
            if (per_column[k] < 0) last = std::min(last, crossing + overlap);
        }
        if (first > last) continue;
        for (int x = static_cast<int>(std::ceil(first)); x <= static_cast<int>(last); ++x, ++work)
            visit(static_cast<std::size_t>(y) * width + x, under_a + per_column * (static_cast<float>(x) - a.x));
    }
    return work;
}

}  // namespace meshsmith::render
