#include "mesh/prim/fixtures.hpp"

#include <random>

namespace meshsmith::testing {

PrimShape plain_cylinder() {
    return {.profile_curve = 0};
}

PrimShape plain_sphere() {
    return {.path_curve = 32, .profile_curve = 5};
}

PrimShape plain_torus(std::uint8_t profile_curve) {
    return {.path_curve = 32, .profile_curve = profile_curve, .path_scale_y = 175};
}

Picture sculpt_map(PixelSize size, const std::function<DVec3(double, double)>& point_at) {
    Picture map{.size = size};
    for (std::uint32_t row = 0; row < size.height; ++row) {
        for (std::uint32_t column = 0; column < size.width; ++column) {
            const glm::vec<3, std::uint8_t> colour = glm::floor(255.0 * (point_at(column, row) + 0.5) + 0.5);
            map.texels.push_back({colour.x, colour.y, colour.z, 255});
        }
    }
    return map;
}

PrimShape sculpt_of(std::uint8_t sculpt_type, Bytes map) {
    return {.path_curve = 32, .profile_curve = 0, .sculpt_type = sculpt_type, .sculpt_map = std::move(map)};
}

PrimShape random_prim(unsigned seed) {
    std::mt19937 random(seed);
    const auto vary = [&]<typename Packed>(Packed& field, int least, int most) {
        const auto choice = random() % 10;
        if (choice == 0) field = static_cast<Packed>(random() % 2 == 0 ? least : most);
        if (choice >= 7) field = static_cast<Packed>(least + static_cast<int>(random() % (most - least + 1)));
    };
    const std::size_t type = random() % 7;
    const bool is_torus = type >= 4;
    PrimShape shape =
        std::array{PrimShape{},    plain_cylinder(), PrimShape{.profile_curve = 3}, plain_sphere(), plain_torus(0),
                   plain_torus(1), plain_torus(3)}[type];
    shape.profile_curve += static_cast<std::uint8_t>(random() % 4 * 16);
    vary(shape.profile_hollow, 0, 49'500);
    vary(shape.profile_begin, 0, 49'000);
    vary(shape.profile_end, 0, 49'000 - shape.profile_begin);
    vary(shape.path_begin, 0, 49'000);
    vary(shape.path_end, 0, 49'000 - shape.path_begin);
    vary(shape.path_scale_x, is_torus ? 100 : 0, is_torus ? 199 : 200);
    vary(shape.path_scale_y, is_torus ? 150 : 0, is_torus ? 199 : 200);
    vary(shape.path_shear_x, -50, 50);
    vary(shape.path_shear_y, -50, 50);
    vary(shape.path_twist, -100, 100);
    vary(shape.path_twist_begin, -100, 100);
    if (shape.path_curve == 16) return shape;
    vary(shape.path_taper_x, -100, 100);
    vary(shape.path_taper_y, -100, 100);
    vary(shape.path_revolutions, 0, 200);
    vary(shape.path_skew, -95, 95);
    if (is_torus) vary(shape.path_radius_offset, -100, 100);
    return shape;
}

Surface surface_of(const PrimFace& face, const Vec3& scale) {
    Surface surface{.positions = face.positions, .normals = face.normals, .uvs = face.uvs, .triangles = face.triangles};
    for (Vec3& position : surface.positions) position *= scale;
    return surface;
}

Surface whole_prim(const PrimShape& shape, const Vec3& scale, std::size_t level) {
    const PrimMesh mesh = prim_mesh(shape).value();
    Surface whole;
    for (const PrimFace& face : mesh.levels[level]) append(whole, surface_of(face, scale));
    return whole;
}

}  // namespace meshsmith::testing
