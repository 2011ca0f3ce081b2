#pragma once

#include "mesh/render/survey.hpp"

namespace meshsmith::lod {

/// Moves the vertices of coarse surfaces so that their outline, from every side, is that of the surveyed model.
/// Collapsing edges leaves a shape inside its source, and at a distance the outline is most of what is seen.
/// Vertices at one place stay together, and all end on a grid of `steps` to each side of the box.
void fit_outline(Surfaces& surfaces, const render::Survey& survey, std::span<const render::Paint> paints, float steps);

/// Rounds a point to a grid of `steps` to each side of a box at the origin, and keeps it inside.
[[nodiscard]] inline Vec3 on_grid(const Vec3& point, const Vec3& extent, float steps) {
    return glm::clamp(glm::round(point / extent * steps) / steps, -0.5F, 0.5F) * extent + 0.0F;
}

}  // namespace meshsmith::lod
