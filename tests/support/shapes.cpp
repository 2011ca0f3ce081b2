#include "support/shapes.hpp"

#include <numbers>

namespace meshsmith::testing {

Surface box(const Vec3& low, const Vec3& high) {
    Surface whole;
    for (int side = 0; side < 6; ++side) {
        append(whole, sheet(1, 1, [&](Vec2 uv) {
                   Vec3 share;
                   share[side % 3] = side < 3 ? 1 : 0;
                   share[(side + 1) % 3] = side < 3 ? uv.x : uv.y;
                   share[(side + 2) % 3] = side < 3 ? uv.y : uv.x;
                   return glm::mix(low, high, share);
               }));
    }
    return whole;
}

Surface lopsided_tetrahedron() {
    return flat_shaded({.positions = {{1, 2, 3}, {2, 2, 3}, {1, 4, 3}, {1, 2, 7}},
                        .uvs = {{0.1, 0.2}, {0.9, 0.3}, {0.2, 0.7}, {0.6, 0.95}},
                        .triangles = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}});
}

Surface sheet(int columns, int rows, const std::function<Vec3(Vec2)>& position_at) {
    Surface surface;
    for (int row = 0; row <= rows; ++row) {
        for (int column = 0; column <= columns; ++column) {
            surface.uvs.push_back(Vec2(column, row) / Vec2(columns, rows));
            surface.positions.push_back(position_at(surface.uvs.back()));
            if (row == rows || column == columns) continue;
            const auto here = static_cast<Index>(row * (columns + 1) + column);
            const Index above = here + columns + 1;
            surface.triangles.push_back({here, here + 1, above + 1});
            surface.triangles.push_back({here, above + 1, above});
        }
    }
    surface.normals.resize(surface.positions.size(), Vec3(0));
    rebuild_lost_normals(surface);
    return surface;
}

Surface ellipsoid(const Vec3& radii, int columns, int rows) {
    Surface surface = sheet(columns, rows, [&](Vec2 uv) {
        const double around = 2 * std::numbers::pi * uv.x;
        const double down = std::numbers::pi * uv.y;
        return radii * Vec3(std::cos(around) * std::sin(down), std::cos(down), std::sin(around) * std::sin(down));
    });
    for (std::size_t i = 0; i < surface.positions.size(); ++i)
        surface.normals[i] = glm::normalize(surface.positions[i] / (radii * radii));
    return surface;
}

Surface joined(const std::vector<Surface>& pieces) {
    Surface whole;
    for (const Surface& piece : pieces) append(whole, piece);
    return whole;
}

}  // namespace meshsmith::testing
