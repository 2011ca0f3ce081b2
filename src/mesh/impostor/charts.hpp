#pragma once

#include "mesh/impostor/impostor.hpp"

namespace meshsmith::impostor {

/// Triangles that lie side by side in an atlas. Their UVs are as yet in the model's radii, from any origin.
using Chart = Surface;

/// Packs charts into the smallest atlas that gives them about `density` texels to the radius.
/// UVs fall on multiples of `step` texels, which is 2 or 4, since round numbers compress.
[[nodiscard]] Impostor pack_charts(std::vector<Chart> charts, float density, float step);

/// The nearest of the 26 directions through a cube's faces, edges and corners. Normals that repeat cost few bytes,
/// and the normal map makes up the difference.
[[nodiscard]] inline Vec3 coarse_normal(const Vec3& normal) {
    return glm::normalize(glm::round(normal / largest(glm::abs(normal)) * 1.08F) + 0.0F);
}

/// Directions through the points of a grid on a cube, which has `steps` from the middle of a face to its edge.
[[nodiscard]] std::vector<Vec3> cube_directions(int steps);

}  // namespace meshsmith::impostor
