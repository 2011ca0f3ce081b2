#include "physics/fixtures.hpp"

#include <glm/geometric.hpp>

namespace meshsmith::physics::testing {

Hull corners(const glm::vec3& low, const glm::vec3& high) {
    Hull hull;
    for (const float z : {low.z, high.z})
        for (const float y : {low.y, high.y})
            for (const float x : {low.x, high.x}) hull.emplace_back(x, y, z);
    return hull;
}

const CollisionSource& hull_box() {
    static const CollisionSource source{.convex = {.hulls = {corners(glm::vec3(-0.5), glm::vec3(0.5))}}};
    return source;
}

const CollisionSource& analytic_box() {
    static const CollisionSource source{.convex = {.analytic = Analytic::box, .hulls = hull_box().convex.hulls}};
    return source;
}

const CollisionSource& mesh_box() {
    static const CollisionSource source = [] {
        CollisionSource box = hull_box();
        box.mesh.positions = box.convex.hulls.front();
        using Quad = std::array<std::uint32_t, 4>;
        for (const auto& [a, b, c, d] :
             {Quad{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}}) {
            box.mesh.triangles.push_back({a, b, c});
            box.mesh.triangles.push_back({a, c, d});
        }
        return box;
    }();
    return source;
}

const CollisionSource& ball() {
    static const Hull octahedron{{0.5, 0, 0}, {-0.5, 0, 0}, {0, 0.5, 0}, {0, -0.5, 0}, {0, 0, 0.5}, {0, 0, -0.5}};
    static const CollisionSource source{.convex = {.analytic = Analytic::sphere, .hulls = {octahedron}}};
    return source;
}

const CollisionSource& corner() {
    static const Hull tetrahedron{{-0.5, -0.5, -0.5}, {0.5, -0.5, -0.5}, {-0.5, 0.5, -0.5}, {-0.5, -0.5, 0.5}};
    static const CollisionSource source{.convex = {.hulls = {tetrahedron}}};
    return source;
}

CollisionSource sheet(std::uint32_t squares_across) {
    CollisionSource source = hull_box();
    const std::uint32_t row = squares_across + 1;
    for (std::uint32_t y = 0; y < row; ++y) {
        for (std::uint32_t x = 0; x < row; ++x) {
            source.mesh.positions.emplace_back(glm::vec2(x, y) / static_cast<float>(squares_across) - 0.5F, 0);
            if (x == 0 || y == 0) continue;
            const std::uint32_t at = y * row + x;
            source.mesh.triangles.push_back({at - row - 1, at - row, at});
            source.mesh.triangles.push_back({at - row - 1, at, at - 1});
        }
    }
    return source;
}

const CollisionSource& doorway() {
    static const CollisionSource source{
        .convex = {.hulls = {corners({-0.5, -0.5, -0.5}, {0.5, 0, 0.5}), corners({-0.5, 0, 0.25}, {0.5, 0.25, 0.5}),
                             corners({-0.5, 0.25, -0.5}, {0.5, 0.5, 0.5})}}};
    return source;
}

StaticShape static_shape(const CollisionSource& source, const glm::dvec3& scale) {
    return must(ShapeCache().prepare_static({{source, {.scale = scale}}}));
}

DynamicShape dynamic_shape(const CollisionSource& source, const glm::dvec3& scale) {
    return must(ShapeCache().prepare_dynamic({{source.convex, {.scale = scale}}}));
}

World empty_space() {
    return must(World::create({.gravity = {0, 0, 0}, .ground_height = std::nullopt}));
}

void run(World& world, int steps) {
    for (int step = 0; step < steps; ++step)
        if (const Findings warnings = world.step(); !warnings.empty()) throw std::runtime_error(warnings[0].message);
}

::testing::AssertionResult near(const glm::dvec3& found, const glm::dvec3& expected, double within) {
    if (glm::distance(found, expected) <= within) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "found " << found.x << ", " << found.y << ", " << found.z;
}

}  // namespace meshsmith::physics::testing
