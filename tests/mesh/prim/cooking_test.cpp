#include "base/json.hpp"
#include "mesh/prim/fixtures.hpp"
#include "meshsmith/physics.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

TEST(PrimCooking, RandomPrimsCookAtEveryExtremeOfScale) {
    const std::vector<DVec3> scales{{1, 1, 1},      {0.01, 0.01, 0.01}, {256, 256, 256}, {0.01, 256, 256},
                                    {256, 0.01, 1}, {0.01, 0.01, 256},  {64, 10, 0.01}};
    physics::ShapeCache cache;
    for (unsigned seed = 1000; seed < 1300; ++seed) {
        const auto source = prim_collision(random_prim(seed)).value().source;
        for (const DVec3& scale : scales) {
            SCOPED_TRACE(concat("seed ", seed, " at ", Json(scale).compact()));
            const auto fixed = cache.prepare_static({{.source = *source, .pose = {.scale = scale}}});
            EXPECT_TRUE(fixed) << to_json(fixed.error());
            const auto moving = cache.prepare_dynamic({{.source = source->convex, .pose = {.scale = scale}}});
            ASSERT_TRUE(moving) << to_json(moving.error());
            EXPECT_GT(moving->volume(), 0);
        }
    }
}

TEST(PrimCooking, ARayPassesThroughATorusAndStopsAtItsRim) {
    const auto source = prim_collision(plain_torus()).value().source;
    const Pose pose{.scale = {1, 4, 8}};
    physics::ShapeCache cache;
    const auto expect_torus = [](const auto& shape) {
        physics::World world = physics::World::create({.ground_height = std::nullopt}).value();
        ASSERT_TRUE(world.add(shape, {}));
        const auto cast = [&](double z) {
            return world.cast_ray({.origin = {-2, 0.01, z}, .direction = {1, 0, 0}, .distance = 4}).value();
        };
        EXPECT_FALSE(cast(1.5));
        ASSERT_TRUE(cast(3));
        EXPECT_NEAR(cast(3)->distance, 1.5, 0.03);
    };
    expect_torus(cache.prepare_static({{.source = *source, .pose = pose}}).value());
    expect_torus(cache.prepare_dynamic({{.source = source->convex, .pose = pose}}).value());
}

}  // namespace
}  // namespace meshsmith::testing
