#include "mesh/render/view.hpp"

namespace meshsmith::render {

std::vector<View> views_round(const Vec3& extent, std::size_t count, float samples, int multiple) {
    constexpr double golden_angle = 2.399963229728653;
    std::vector<View> views;
    for (std::size_t i = 0; i < count; ++i) {
        const double along = (2 * static_cast<double>(i) + 1) / static_cast<double>(count) - 1;
        const double rise = 0.15 * (1 - along * along) + 0.3 * along + 0.7 * along * along * along;
        const double azimuth = golden_angle * static_cast<double>(i) + static_cast<double>(count);
        const DVec2 heading(std::cos(azimuth), std::sin(azimuth));
        View view{.toward = Vec3(heading * std::sqrt(1 - rise * rise), rise), .right = Vec3(-heading.y, heading.x, 0)};
        view.up = glm::cross(view.toward, view.right);
        view.scale = 2 * samples / glm::length(extent);
        const auto side = [&](const Vec3& axis) {
            constexpr int margins = 4;
            return ((static_cast<int>(glm::dot(glm::abs(axis), extent) * view.scale) + margins) / multiple + 1) *
                   multiple;
        };
        view.width = side(view.right);
        view.height = side(view.up);
        view.centre = Vec2(view.width - 1, view.height - 1) / 2.0F;
        views.push_back(view);
    }
    return views;
}

}  // namespace meshsmith::render
