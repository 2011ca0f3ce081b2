// Converts the gatehouse, stands it in a world, and tries its doorway and its wall with a ray and a ball.
//
//     doorway examples/gatehouse.glb

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iterator>
#include <print>

#include <meshsmith/convert.hpp>
#include <meshsmith/physics.hpp>
#include <meshsmith/prim.hpp>

namespace {

namespace physics = meshsmith::physics;

// A model faces +X. The gatehouse's front wall is 1.5 m from its middle, and we stand before it.
constexpr double front_wall_x = 1.5;
constexpr double start_x = 5;
constexpr double doorway_y = -0.7;
constexpr double wall_y = -1.7;

/// Bad input is a value, which says what is wrong and what to do about it.
template <typename T>
T or_exit(meshsmith::Result<T> result) {
    if (result) return std::move(*result);
    for (const meshsmith::Finding& refusal : result.error().refusals)
        std::println(stderr, "{} {}", refusal.message, refusal.remedy);
    std::exit(EXIT_FAILURE);
}

void look(const physics::World& world, double y) {
    const auto hit = or_exit(world.cast_ray({.origin = {start_x, y, 1.5}, .direction = {-1, 0, 0}, .distance = 20}));
    if (hit)
        std::println("  a ray is stopped after {:.1f} m", hit->distance);
    else
        std::println("  a ray meets nothing");
}

void roll(physics::World& world, const physics::DynamicShape& ball, double y) {
    const auto body = or_exit(world.add(ball, {.position = {start_x, y, 0.2}, .linear_velocity = {-4, 0, 0}}));
    for (int tick = 0; tick < 3 * 45; ++tick)
        for (const meshsmith::Finding& warning : world.step()) std::println(stderr, "{}", warning.message);

    const bool inside = or_exit(world.capture(body)).position.x < front_wall_x;
    std::println("  a ball {}", inside ? "rolls in" : "stays out");
}

}  // namespace

int main(int count, char** arguments) try {
    std::ifstream file(count == 2 ? arguments[1] : "", std::ios::binary);
    if (!file) {
        std::println(stderr, "Name a file that can be read: doorway examples/gatehouse.glb");
        return EXIT_FAILURE;
    }
    const meshsmith::Bytes upload(std::istreambuf_iterator<char>(file), {});
    const meshsmith::Conversion model = or_exit(meshsmith::convert(upload));
    std::println("Converted {} faces and {} triangles.", model.faces, model.levels.front().triangles);

    // Each prim's collision is in the unit box. A pose gives it a size and a place.
    const meshsmith::PrimShape sphere_prim{.path_curve = 32, .profile_curve = 5};
    const auto walls = or_exit(physics::LinksetCollision::read(model));
    const auto sphere = or_exit(meshsmith::prim_collision(sphere_prim)).source;
    physics::ShapeCache shapes;
    const auto house = or_exit(shapes.prepare_static(walls.static_parts()));
    const auto ball = or_exit(shapes.prepare_dynamic({{sphere->convex, {.scale = {0.4, 0.4, 0.4}}}}));

    physics::World world = or_exit(physics::World::create());
    or_exit(world.add(house, {.position = model.box.center}));

    for (const auto& [name, y] : {std::pair{"doorway", doorway_y}, std::pair{"wall", wall_y}}) {
        std::println("At the {}:", name);
        look(world, y);
        roll(world, ball, y);
    }
} catch (const std::exception& failure) {
    // Only a failure of the machine is thrown.
    std::fprintf(stderr, "%s\n", failure.what());
    return EXIT_FAILURE;
}
