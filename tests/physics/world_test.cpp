#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "physics/fixtures.hpp"

namespace meshsmith::physics::testing {
namespace {

DynamicShape lopsided_linkset() {
    return must(ShapeCache().prepare_dynamic({
        {corner().convex, {.rotation = quarter_turn, .scale = {2, 3, 6}}},
        {analytic_box().convex, {.position = {4, 0, 1}, .scale = {1, 1, 2}}},
    }));
}

TEST(PhysicsWorld, FallsByFixedSteps) {
    // Ten steps at 0.1, 0.2 ... 1 s of gravity each cover 0.55 of it.
    World world = must(World::create({.gravity = {1, 0, -4}, .step_seconds = 0.1}));
    const BodyId body = must(world.add(dynamic_shape(corner(), {1, 2, 3}), {.position = {5, 6, 70}}));
    run(world, 10);

    EXPECT_TRUE(near(must(world.capture(body)).position, {5.55, 6, 67.8}));
    EXPECT_TRUE(near(must(world.capture(body)).linear_velocity, {1, 0, -4}));
}

TEST(PhysicsWorld, ADynamicShapeMadeStaticStaysWhereItIsPut) {
    // Its centre of mass is far from its origin, so a body placed by the wrong one is missed.
    World world = must(World::create({}));
    const BodyId body =
        must(world.add(lopsided_linkset().as_static(), {.position = {5, 6, 70}, .rotation = quarter_turn}));
    run(world, 10);

    EXPECT_TRUE(near(must(world.capture(body)).position, {5, 6, 70}));
    const auto hit = must(world.cast_ray({.origin = {5.4, 10.4, 80}, .direction = {0, 0, -1}, .distance = 20}));
    ASSERT_TRUE(hit);
    EXPECT_TRUE(near(hit->position, {5.4, 10.4, 72}));
    EXPECT_EQ(hit->part, 1);
}

TEST(PhysicsWorld, ACrateRestsOnAWallUntilTheWallGoes) {
    World world = must(World::create({.ground_height = 20}));
    const BodyId wall = must(world.add(static_shape(doorway(), {1, 4, 3}), {.position = {0, 0, 21.5}}));
    const BodyId crate = must(world.add(dynamic_shape(hull_box(), {0.5, 0.7, 0.4}), {.position = {0, -1, 24}}));
    EXPECT_THAT(world.awake(), ElementsAre(crate));
    run(world, 135);
    EXPECT_TRUE(near(must(world.capture(crate)).position, {0, -1, 23.2}, 0.01));
    EXPECT_THAT(world.awake(), IsEmpty());

    must(world.move(wall, {0, 0, 20.5}, {1, 0, 0, 0}));
    run(world, 135);
    EXPECT_NEAR(must(world.capture(crate)).position.z, 22.2, 0.003);

    must(world.remove(wall));
    run(world, 135);
    EXPECT_NEAR(must(world.capture(crate)).position.z, 20.2, 0.003);
}

TEST(PhysicsWorld, APebbleRestsOnTheThinnestSlab) {
    for (const CollisionSource* slab : {&analytic_box(), &hull_box(), &mesh_box()}) {
        for (const CollisionSource* pebble : {&analytic_box(), &hull_box(), &ball()}) {
            World world = must(World::create());
            must(world.add(static_shape(*slab, {64, 64, 0.01}), {.position = {128, 128, 30}}));
            const BodyId body = must(world.add(dynamic_shape(*pebble, glm::dvec3(0.01)), {.position = {150, 110, 32}}));
            run(world, 225);

            EXPECT_NEAR(must(world.capture(body)).position.z, 30.01, 0.0025);
            EXPECT_TRUE(near(must(world.capture(body)).position, {150, 110, 30.01}, 0.05));
        }
    }
}

TEST(PhysicsWorld, ACrateRestsOnARugAndNotOnTheFloorUnderIt) {
    World world = must(World::create());
    const StaticShape room = must(ShapeCache().prepare_static({
        {analytic_box(), {.position = {0, 0, 4.5}, .scale = {9, 8, 1}}},
        {mesh_box(), {.position = {0, 0, 5.005}, .scale = {4, 3, 0.01}}},
    }));
    must(world.add(room, {}));
    const BodyId crate = must(world.add(dynamic_shape(hull_box(), {0.5, 0.7, 0.4}), {.position = {0.3, 0.1, 5.5}}));
    run(world, 135);

    EXPECT_NEAR(must(world.capture(crate)).position.z, 5.21, 0.0025);
}

TEST(PhysicsWorld, TheThinnestSlabRestsOnTheGround) {
    for (const CollisionSource* slab : {&analytic_box(), &hull_box()}) {
        World world = must(World::create());
        const BodyState tilted{.position = {9, 7, 3}, .rotation = glm::angleAxis(0.05, glm::dvec3(0.6, 0.8, 0))};
        const BodyId body = must(world.add(dynamic_shape(*slab, {64, 64, 0.01}), tilted));
        run(world, 225);

        EXPECT_NEAR(must(world.capture(body)).position.z, 0.005, 0.0025);
        EXPECT_THAT(world.awake(), IsEmpty());
    }
}

TEST(PhysicsWorld, AFastPebbleDoesNotTunnelFromEitherSide) {
    const CollisionSource triangles = sheet(4);
    for (const CollisionSource* wall : {&analytic_box(), &hull_box(), &triangles}) {
        for (const CollisionSource* pebble : {&hull_box(), &ball()}) {
            for (const double side : {1.0, -1.0}) {
                World world = empty_space();
                must(world.add(static_shape(*wall, {64, 64, 0.01}), {}));
                const BodyState shot{.position = {3, 5, 10 * side}, .linear_velocity = {0, 0, -200 * side}};
                const BodyId body = must(world.add(dynamic_shape(*pebble, glm::dvec3(0.01)), shot));
                run(world, 10);

                EXPECT_GT(must(world.capture(body)).position.z * side, 0);
            }
        }
    }
}

TEST(PhysicsWorld, APebbleHasABallsInertia) {
    // A solid ball that slides until it rolls keeps five sevenths of its speed.
    World world = must(World::create());
    const BodyState sliding{.position = {0, 0, 0.005}, .linear_velocity = {0.35, 0, 0}};
    const BodyId body = must(world.add(dynamic_shape(ball(), glm::dvec3(0.01)), sliding, {.angular_damping = 0}));
    run(world, 20);

    EXPECT_TRUE(near(must(world.capture(body)).linear_velocity, {0.25, 0, 0}, 0.005));
}

TEST(PhysicsWorld, DensityAndRestitutionDecideACollision) {
    // Three times the mass, perfectly elastic: 4 m/s becomes 2 and 6.
    World world = empty_space();
    const DynamicShape shape = dynamic_shape(ball(), {1, 1, 1});
    const BodyId heavy = must(world.add(shape, {.linear_velocity = {4, 0, 0}}, {.density = 3000, .restitution = 1}));
    const BodyId light = must(world.add(shape, {.position = {2, 0, 0}}));
    run(world, 45);

    EXPECT_TRUE(near(must(world.capture(heavy)).linear_velocity, {2, 0, 0}));
    EXPECT_TRUE(near(must(world.capture(light)).linear_velocity, {6, 0, 0}));
}

TEST(PhysicsWorld, PositionIsOfTheOriginAndVelocityOfTheCentreOfMass) {
    // The centre of mass is 2 m along X. In a second it moves 1 m up, and the origin swings a quarter round it.
    World world = empty_space();
    const DynamicShape shape = must(ShapeCache().prepare_dynamic({{hull_box().convex, {.position = {2, 0, 0}}}}));
    const BodyState start{.position = {10, 20, 30}, .linear_velocity = {0, 0, 1}, .angular_velocity = {0, 0, M_PI / 2}};
    const BodyId body = must(world.add(shape, start, {.angular_damping = 0}));
    run(world, 45);

    const BodyState end = must(world.capture(body));
    EXPECT_TRUE(near(end.position, {12, 18, 31}));
    EXPECT_TRUE(near(end.rotation * glm::dvec3(1, 0, 0), {0, 1, 0}));
    EXPECT_TRUE(near(end.linear_velocity, {0, 0, 1}));
    const auto hit = must(world.cast_ray({.origin = {12, 20, 40}, .direction = {0, 0, -1}, .distance = 20}));
    EXPECT_NEAR(hit.value().position.z, 31.5, 1e-3);
}

TEST(PhysicsWorld, ASpinningLinksetGoesOnTheSameInAnotherWorld) {
    World here = must(World::create());
    const BodyState thrown{.position = {250, 9, 90}, .linear_velocity = {7, -2, 3}, .angular_velocity = {1, -3, 2}};
    const BodyId original = must(here.add(lopsided_linkset(), thrown));
    run(here, 31);

    World there = must(World::create());
    const BodyId added = must(there.add(lopsided_linkset(), must(here.capture(original))));
    World elsewhere = must(World::create());
    const BodyId restored = must(elsewhere.add(lopsided_linkset(), {.position = {0, 0, 500}}));
    must(elsewhere.restore(restored, must(here.capture(original))));
    for (World* world : {&here, &there, &elsewhere}) run(*world, 90);

    const BodyState expected = must(here.capture(original));
    EXPECT_TRUE(near(expected.linear_velocity, {7, -2, -23.351}));
    EXPECT_EQ(must(there.capture(added)), expected);
    EXPECT_EQ(must(elsewhere.capture(restored)), expected);
}

TEST(PhysicsWorld, MovingOrReshapingKeepsTheRestOfTheState) {
    World world = empty_space();
    const BodyId body =
        must(world.add(lopsided_linkset(), {.linear_velocity = {1, 2, 3}, .angular_velocity = {4, 5, 6}}));
    must(world.move(body, {7, 8, 9}, quarter_turn));
    must(world.set_shape(body, dynamic_shape(corner(), {8, 2, 4})));

    const BodyState state = must(world.capture(body));
    EXPECT_TRUE(near(state.position, {7, 8, 9}));
    EXPECT_TRUE(near(state.rotation * glm::dvec3(1, 0, 0), {0, 1, 0}));
    EXPECT_TRUE(near(state.linear_velocity, {1, 2, 3}));
    EXPECT_TRUE(near(state.angular_velocity, {4, 5, 6}));
    const auto hit = must(world.cast_ray({.origin = {7.9, -5, 7.1}, .direction = {0, 1, 0}, .distance = 20}));
    EXPECT_EQ(hit.value().body, body);
    EXPECT_NEAR(hit.value().position.y, 4, 1e-3);

    must(world.set_shape(body, static_shape(mesh_box(), {1, 1, 1})));
    run(world, 5);
    EXPECT_TRUE(near(must(world.capture(body)).position, {7, 8, 9}));
    EXPECT_TRUE(near(must(world.capture(body)).linear_velocity, {0, 0, 0}));
}

std::vector<BodyState> tumbled_pile(World& world) {
    const DynamicShape shape = dynamic_shape(corner(), {1, 0.7, 0.5});
    std::vector<BodyId> bodies(30);
    for (int i = 0; i < 30; ++i) bodies[i] = must(world.add(shape, {.position = {0.03 * i, 0.1 * (i % 3), 1 + i}}));
    run(world, 150);
    std::vector<BodyState> states(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) states[i] = must(world.capture(bodies[i]));
    return states;
}

TEST(PhysicsWorld, TheSameCallsGiveTheSamePile) {
    World first = must(World::create());
    World second = must(World::create());
    const std::vector<BodyState> pile = tumbled_pile(first);

    EXPECT_LT(pile.back().position.z, 5);
    EXPECT_EQ(tumbled_pile(second), pile);
}

TEST(PhysicsWorld, SaysWhenItIsFull) {
    World world = must(World::create({.max_bodies = 40, .max_contacts = 16}));
    const DynamicShape shape = dynamic_shape(analytic_box(), {1, 1, 1});
    for (int i = 0; i < 40; ++i) must(world.add(shape, {.position = {2 * i, 0, 0.5}}));

    EXPECT_THAT(refusals(world.add(shape, {})), ElementsAre("collision_too_large"));
    EXPECT_TRUE(world.set_shape(BodyId{40}, shape));
    EXPECT_EQ(world.step().at(0).code, Code::collision_too_large);
}

TEST(PhysicsWorld, TakesAnyNumberOfChangesBetweenSteps) {
    World world = must(World::create({.max_bodies = 50}));
    const StaticShape shape = static_shape(analytic_box(), {1, 1, 1});
    std::vector<BodyId> bodies;
    for (int i = 0; i < 20'000; ++i) {
        if (i >= 50) must(world.remove(bodies[i - 50]));
        bodies.push_back(must(world.add(shape, {.position = {i, 0, 5}})));
    }

    const auto hit = must(world.cast_ray({.origin = {0, 0, 5}, .direction = {1, 0, 0}, .distance = 30'000}));
    EXPECT_EQ(hit.value().body, bodies[19'950]);
}

TEST(PhysicsWorld, RefusesBadInputAndChangesNothing) {
    World world = empty_space();
    const DynamicShape shape = dynamic_shape(analytic_box(), {1, 2, 3});
    const BodyId removed = must(world.add(shape, {}));
    must(world.remove(removed));
    const BodyState state{.position = {1, 2, 3}};
    const BodyId body = must(world.add(shape, state));

    for (const auto& found :
         {refusals(world.add(shape, {.position = {NAN, 0, 0}})), refusals(world.add(shape, {}, {.density = 0})),
          refusals(world.restore(body, {.linear_velocity = {0, INFINITY, 0}})),
          refusals(world.restore(body, {.angular_velocity = {0, 0, 1e300}})),
          refusals(world.move(body, {0, 0, 1e6}, quarter_turn)), refusals(world.move(body, {0, 0, 0}, {2, 0, 0, 0})),
          refusals(world.capture(removed)), refusals(world.remove(removed)), refusals(world.remove(ground)),
          refusals(world.restore(removed, {})), refusals(world.set_shape(BodyId{99}, shape))})
        EXPECT_THAT(found, ElementsAre("invalid_body"));
    EXPECT_EQ(must(world.capture(body)), state);
    EXPECT_THAT(refusals(World::create({.gravity = {0, 0, NAN}, .step_seconds = 0})),
                ElementsAre("invalid_option", "invalid_option"));
}

TEST(PhysicsWorld, SlowsWhatIsTooFast) {
    World world = empty_space();
    const BodyState wild{.linear_velocity = {3000, 0, -4000}, .angular_velocity = {0, 900, 0}};
    const BodyState state = must(world.capture(must(world.add(lopsided_linkset(), wild))));

    EXPECT_TRUE(near(state.linear_velocity, {300, 0, -400}));
    EXPECT_TRUE(near(state.angular_velocity, {0, 100, 0}));
}

}  // namespace
}  // namespace meshsmith::physics::testing
