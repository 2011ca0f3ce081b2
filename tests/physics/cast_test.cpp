#include <cmath>

#include "physics/fixtures.hpp"

namespace meshsmith::physics::testing {
namespace {

Ray along(const glm::dvec3& origin, const glm::dvec3& direction) {
    return {.origin = origin, .direction = direction, .distance = 300};
}

TEST(PhysicsCast, MeetsASlopeThatUnevenScaleHasTilted) {
    // The slope is x/2 + y/3 + z/6 = -1/2, whose normal is (3, 2, 1) / sqrt(14).
    World world = empty_space();
    const BodyId body = must(world.add(static_shape(corner(), {2, 3, 6}), {.position = {10, 20, 30}}));

    const Hit hit = must(world.cast_ray(along({9.5, 19.25, 40}, {0, 0, -7}))).value();

    EXPECT_EQ(hit.body, body);
    EXPECT_NEAR(hit.distance, 10, 1e-3);
    EXPECT_TRUE(near(hit.position, {9.5, 19.25, 30}));
    EXPECT_TRUE(near(hit.normal, {0.8018, 0.5345, 0.2673}));
    EXPECT_FALSE(must(world.cast_ray({.origin = {9.5, 19.25, 40}, .direction = {0, 0, -7}, .distance = 9.9})));
}

TEST(PhysicsCast, NamesThePartOfALinksetAndScalesBeforeTurning) {
    const CollisionSource nothing;
    const StaticShape linkset = must(ShapeCache().prepare_static({
        {doorway(), {.position = {0, -10, 0}}},
        {nothing, {}},
        {mesh_box(), {.position = {5, 0, 0}, .rotation = quarter_turn, .scale = {4, 1, 2}}},
        {analytic_box(), {.position = {0, 0, 7}}},
    }));
    World world = empty_space();
    must(world.add(linkset, {.position = {100, 50, 20}, .rotation = quarter_turn}));

    // Two quarter turns lay the long side along X again, around (100, 55, 20).
    const Hit mesh = must(world.cast_ray(along({90, 55.2, 20.3}, {1, 0, 0}))).value();
    EXPECT_EQ(mesh.part, 2U);
    EXPECT_TRUE(near(mesh.position, {98, 55.2, 20.3}));
    EXPECT_TRUE(near(mesh.normal, {-1, 0, 0}));
    EXPECT_EQ(must(world.cast_sphere(along({100, 50, 0}, {0, 0, 1}), 0.1)).value().part, 3U);
    EXPECT_EQ(must(world.cast_ray(along({109.9, 50, 40}, {0, 0, -1}))).value().part, 0U);

    must(world.add(must(ShapeCache().prepare_static({{nothing, {}}, {corner(), {}}})), {}));
    EXPECT_EQ(must(world.cast_ray(along({-0.4, -0.4, 5}, {0, 0, -1}))).value().part, 1U);
}

TEST(PhysicsCast, AnUprightCapsuleFitsADoorwayOnlyIfItIsSmallEnough) {
    // The opening is 1 m wide and 2.1 m tall, around y = 0.5.
    World world = empty_space();
    must(world.add(static_shape(doorway(), {0.2, 4, 2.8}), {.position = {0, 0, 1.4}}));
    const Ray through = along({-5, 0.5, 1}, {1, 0, 0});

    EXPECT_FALSE(must(world.cast_capsule(through, 0.3, 1.9)));
    EXPECT_FALSE(must(world.cast_capsule(through, 0.49, 2.18)));
    EXPECT_TRUE(must(world.cast_capsule(through, 0.3, 2.22)));
    EXPECT_TRUE(must(world.cast_sphere(through, 0.51)));

    const Hit wall = must(world.cast_sphere(along({-5, -0.5, 1}, {1, 0, 0}), 0.3)).value();
    EXPECT_NEAR(wall.distance, 4.6, 1e-3);
    EXPECT_TRUE(near(wall.position, {-0.1, -0.5, 1}));
    EXPECT_TRUE(near(wall.normal, {-1, 0, 0}));
}

TEST(PhysicsCast, TrianglesStopCastsFromBothSides) {
    World world = empty_space();
    must(world.add(static_shape(sheet(3), {4, 6, 2}), {.position = {0, 0, 5}}));
    for (const double side : {1.0, -1.0}) {
        const Ray ray = along({0.3, 0.7, 5 + 3 * side}, {0, 0, -side});
        const Hit point = must(world.cast_ray(ray)).value();
        const Hit capsule = must(world.cast_capsule(ray, 0.25, 2)).value();
        EXPECT_NEAR(point.distance, 3, 1e-3);
        EXPECT_NEAR(capsule.distance, 2, 1e-3);
        EXPECT_TRUE(near(point.normal, {0, 0, side}));
        EXPECT_TRUE(near(capsule.normal, {0, 0, side}));
    }
}

TEST(PhysicsCast, ASphereIsRoundOnlyWhileItsScaleIsEven) {
    World world = empty_space();
    const Ray down = along({0.6, 0, 5}, {0, 0, -1});
    const BodyId body = must(world.add(static_shape(ball(), {2, 2, 2}), {}));
    EXPECT_NEAR(must(world.cast_ray(down)).value().position.z, 0.8, 1e-3);

    must(world.set_shape(body, static_shape(ball(), {2, 3, 2})));
    EXPECT_NEAR(must(world.cast_ray(down)).value().position.z, 0.4, 1e-3);
}

TEST(PhysicsCast, FindsTheThinnestSlabAndTheSmallestPebble) {
    for (const CollisionSource* source : {&analytic_box(), &hull_box(), &mesh_box()}) {
        World world = empty_space();
        must(world.add(static_shape(*source, {256, 64, 0.01}), {.position = {128, 128, 30}}));
        must(world.add(static_shape(*source, {0.01, 0.01, 0.01}), {.position = {200, 20, 30}}));

        const Hit slab = must(world.cast_sphere(along({250, 159, 35}, {0, 0, -1}), 0.005)).value();
        EXPECT_NEAR(slab.distance, 4.99, 1e-3);
        EXPECT_TRUE(near(slab.normal, {0, 0, 1}, 0.01));
        const Hit rim = must(world.cast_ray(along({250, 170, 30.003}, {0, -1, 0}))).value();
        EXPECT_NEAR(rim.distance, 10, 1e-3);
        EXPECT_TRUE(near(rim.normal, {0, 1, 0}));
        EXPECT_FALSE(must(world.cast_ray(along({250, 170, 30.007}, {0, -1, 0}))));

        EXPECT_NEAR(must(world.cast_ray(along({200.004, 20.003, 31}, {0, 0, -1}))).value().distance, 0.995, 1e-4);
        EXPECT_FALSE(must(world.cast_ray(along({200.006, 20, 31}, {0, 0, -1}))));
    }
}

TEST(PhysicsCast, KeepsTrianglesThatAreTinyUntilScaled) {
    // 0.4 mm across in the unit box, and 10 cm in the region.
    CollisionSource source = sheet(1);
    source.mesh.positions.append_range(Hull{{0, 0, 0.25}, {0.0004, 0, 0.25}, {0, 0.0004, 0.25}});
    source.mesh.triangles.push_back({4, 5, 6});
    World world = empty_space();
    must(world.add(static_shape(source, {256, 256, 4}), {}));

    EXPECT_NEAR(must(world.cast_ray(along({0.03, 0.03, 5}, {0, 0, -1}))).value().position.z, 1, 1e-3);
}

TEST(PhysicsCast, StartsInsideOrIgnoresABodyAndReachesTheGround) {
    World world = must(World::create({.ground_height = 21}));
    const BodyId body = must(world.add(static_shape(hull_box(), {2, 3, 4}), {.position = {7, 8, 30}}));
    Ray down = along({7, 8, 29}, {0, 0, -1});
    for (const Hit& inside : {must(world.cast_ray(down)).value(), must(world.cast_sphere(down, 0.2)).value()}) {
        EXPECT_EQ(inside.body, body);
        EXPECT_EQ(inside.distance, 0);
    }

    down.ignore = body;
    const Hit floor = must(world.cast_sphere(down, 0.5)).value();
    EXPECT_EQ(floor.body, ground);
    EXPECT_NEAR(floor.distance, 7.5, 1e-3);
    EXPECT_TRUE(near(floor.position, {7, 8, 21}));
    EXPECT_TRUE(near(must(world.cast_ray(down)).value().normal, {0, 0, 1}));
}

TEST(PhysicsCast, RefusesWhatIsNoCast) {
    const World world = empty_space();
    const Ray good = along({0, 0, 0}, {1, 0, 0});
    for (const auto& result :
         {world.cast_ray(along({0, 0, 0}, {0, 0, 0})), world.cast_ray(along({0, NAN, 0}, {1, 0, 0})),
          world.cast_ray(along({0, 0, 0}, {INFINITY, 0, 0})), world.cast_ray({.direction = {1, 0, 0}, .distance = -1}),
          world.cast_sphere(good, 0), world.cast_sphere(good, NAN), world.cast_capsule(good, 0.5, 0.9)})
        EXPECT_THAT(refusals(result), ElementsAre("invalid_body"));
}

}  // namespace
}  // namespace meshsmith::physics::testing
