#include <cmath>
#include <random>

#include <glm/gtc/quaternion.hpp>

#include "physics/fixtures.hpp"

namespace meshsmith::physics::testing {
namespace {

template <typename Source>
concept MakesDynamicPart = requires(const Source& source) { DynamicPart{source, Pose{}}; };
template <typename Part>
concept PreparesAsDynamic = requires(ShapeCache cache, std::vector<Part> parts) { cache.prepare_dynamic(parts); };

// No way leads from triangles to a dynamic body.
static_assert(MakesDynamicPart<ConvexShape>);
static_assert(!MakesDynamicPart<TriangleMesh> && !MakesDynamicPart<CollisionSource>);
static_assert(PreparesAsDynamic<DynamicPart> && !PreparesAsDynamic<StaticPart>);
static_assert(!std::is_constructible_v<DynamicShape, StaticShape> && !std::is_default_constructible_v<DynamicShape>);

TEST(PhysicsShape, WeighsALinksetByItsParts) {
    const DynamicShape shape = must(ShapeCache().prepare_dynamic({
        // 6 cubic metres at (-0.5, -0.75, -1.5), which the turn takes to (0.75, -0.5, -1.5).
        {corner().convex, {.rotation = quarter_turn, .scale = {2, 3, 6}}},
        {analytic_box().convex, {.position = {4, 0, 1}, .scale = {1, 1, 2}}},
    }));

    EXPECT_NEAR(shape.volume(), 8, 1e-5);
    EXPECT_TRUE(near(shape.center_of_mass(), {1.5625, -0.375, -0.875}, 1e-5));
    EXPECT_NEAR(dynamic_shape(ball(), {0.01, 0.01, 0.01}).volume(), 5.236e-7, 1e-10);
}

TEST(PhysicsShape, IsACaptureOfItsSource) {
    CollisionSource source = hull_box();
    const StaticShape shape = static_shape(source, {1, 1, 4});
    source = corner();
    World world = empty_space();
    must(world.add(shape, {}));

    const auto hit = must(world.cast_ray({.origin = {0.4, 0.4, 5}, .direction = {0, 0, -1}, .distance = 9}));
    EXPECT_NEAR(hit.value().distance, 3, 1e-3);
}

TEST(PhysicsShape, WithoutCollisionIsStaticOnlyAndStopsNothing) {
    const CollisionSource nothing;
    World world = empty_space();
    must(world.add(static_shape(nothing, {1, 1, 1}), {}));

    EXPECT_FALSE(must(world.cast_sphere({.origin = {0, 0, 5}, .direction = {0, 0, -1}, .distance = 9}, 1)));
    EXPECT_THAT(refusals(ShapeCache().prepare_dynamic({{nothing.convex, {}}})), ElementsAre("invalid_collision"));
}

TEST(PhysicsShape, RefusesEveryBadPoseAtOnce) {
    const auto shape = ShapeCache().prepare_static({
        {corner(), {.scale = {0.001, 1024, 1}}},
        {corner(), {.scale = {1, -0.5, 1}}},
        {corner(), {.scale = {1, 1, 1025}}},
        {corner(), {.scale = {NAN, 1, 1}}},
        {corner(), {.position = {0, INFINITY, 0}}},
        {corner(), {.rotation = {0, 0, 0, 0}}},
    });

    ASSERT_EQ(refusals(shape), std::vector<std::string_view>(5, "invalid_body"));
    EXPECT_EQ(shape.error().refusals[0].where, "part 1");
    EXPECT_EQ(shape.error().refusals[0].remedy, "Keep it from 0 to 1,024.");
}

TEST(PhysicsShape, RefusesBadCollisionInsteadOfStandingABoxIn) {
    const ConvexShape flat{.hulls = {{{0, 0, 0}, {0.5, 0, 0}, {0, 0.5, 0}, {0.5, 0.5, 0}}}};
    CollisionSource torn = mesh_box();
    torn.mesh.triangles[3][1] = 8;
    ShapeCache cache;

    const auto shape = cache.prepare_dynamic({{corner().convex, {}}, {flat, {}}});
    ASSERT_THAT(refusals(shape), ElementsAre("invalid_collision"));
    EXPECT_THAT(shape.error().refusals[0].where, HasSubstr("part 1"));
    EXPECT_THAT(refusals(cache.prepare_static({{torn, {}}})), ElementsAre("invalid_collision"));
}

TEST(PhysicsShape, EnforcesItsLimits) {
    const auto prepared = [](const CollisionLimits& limits) {
        return refusals(ShapeCache({.limits = limits}).prepare_static({{doorway(), {}}, {mesh_box(), {}}}));
    };
    EXPECT_THAT(prepared({.compound_children = 4, .milliseconds = UINT64_MAX}), IsEmpty());
    EXPECT_THAT(prepared({.compound_children = 3}), ElementsAre("collision_too_large"));
    EXPECT_THAT(prepared({.triangles = 11}), ElementsAre("collision_too_large"));
    EXPECT_THAT(prepared({.bytes = 1000}), ElementsAre("collision_too_large"));
    EXPECT_THAT(prepared({.milliseconds = 0}), ElementsAre("collision_timeout"));
}

TEST(PhysicsShape, JoinsTheLargestMeshWithAFullLinksetButNotWithTheMostChildren) {
    const CollisionSource floor = sheet(223);
    std::vector<StaticPart> parts(255, {corner(), {.position = {0, 0, -5}}});
    parts.push_back({floor, {.scale = {64, 64, 1}}});
    ShapeCache cache;
    World world = empty_space();
    must(world.add(must(cache.prepare_static(parts)), {}));

    const auto hit = must(world.cast_ray({.origin = {31, -30, 5}, .direction = {0, 0, -1}, .distance = 9}));
    EXPECT_EQ(hit.value().part, 255U);
    EXPECT_NEAR(hit.value().distance, 5, 1e-3);

    // Jolt has 32 bits to name both a child and a triangle within it.
    parts.resize(1024, {corner(), {}});
    EXPECT_THAT(refusals(cache.prepare_static(parts)), ElementsAre("collision_too_large"));
}

/// Balls, rough boxes and cylinders, which are full of nearly coplanar points; squashed, turned and shrunk.
Hull awkward_hull(std::mt19937& random) {
    const auto between = [&](double low, double high) {
        return low + (high - low) * (static_cast<double>(random()) / 4294967296.0);
    };
    const auto anywhere = [&] { return glm::dvec3{between(-1, 1), between(-1, 1), between(-1, 1)}; };
    const auto share = [&](double decades) { return std::pow(10, between(-decades, 0)); };
    const glm::dvec3 size = glm::dvec3{1, share(2), share(4)} * share(3) / 4.0;
    const glm::dquat turn = random() % 2 ? glm::dquat(anywhere() * 3.0) : glm::dquat(1, 0, 0, 0);
    const glm::dvec3 center = anywhere() / 4.0;
    const double roughness = share(6) / 10;
    const auto family = random() % 3;
    Hull hull(4 + random() % 253);
    for (glm::vec3& point : hull) {
        glm::dvec3 p = glm::normalize(anywhere());
        if (family == 1) p /= std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)});
        if (family == 2) p = {glm::normalize(glm::dvec2(p)), p.z < 0 ? -1 : 1};
        point = center + turn * ((p + anywhere() * roughness) * size);
    }
    return hull;
}

TEST(PhysicsShape, WhateverPassesTheCheckCooksAndFallsAtAnyScale) {
    std::mt19937 random(49);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
    constexpr std::array sizes{0.01, 1.0, 256.0};
    int valid = 0;
    for (int trial = 0; trial < 300; ++trial) {
        const CollisionSource source{.convex = {.hulls = {awkward_hull(random)}}};
        const glm::dvec3 scale{sizes[random() % 3], sizes[random() % 3], sizes[random() % 3]};
        if (!check_collision(source).empty()) continue;
        ++valid;
        SCOPED_TRACE(trial);
        const DynamicShape shape = dynamic_shape(source, scale);
        World world = must(World::create({.max_bodies = 1, .max_contacts = 16}));
        const BodyId body = must(world.add(shape, {.position = {0, 0, 200}, .linear_velocity = {0, 0, -100}}));
        run(world, 120);

        const BodyState state = must(world.capture(body));
        const double height = (state.position + state.rotation * shape.center_of_mass()).z;
        EXPECT_GT(height, -0.01);
        EXPECT_LT(height, 200);
    }
    EXPECT_GT(valid, 150);
}

}  // namespace
}  // namespace meshsmith::physics::testing
