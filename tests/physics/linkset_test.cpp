#include <algorithm>

#include "physics/fixtures.hpp"
#include "physics/models.hpp"
#include "support/testing.hpp"

namespace meshsmith::physics::testing {
namespace {

using meshsmith::testing::box;
using meshsmith::testing::cart_glb;
using meshsmith::testing::glb_of;
using meshsmith::testing::house_glb;

std::size_t part_named(const Conversion& model, std::string_view name) {
    return std::ranges::find(model.linkset.parts, name, &LinksetPart::name) - model.linkset.parts.begin();
}

TEST(PhysicsLinkset, AClosedDoorStopsAnAvatarAndAnOpenOneLetsItIn) {
    const Conversion house = must(convert(house_glb()));
    const std::size_t door = part_named(house, "Door");
    const LinksetCollision collision = must(LinksetCollision::read(house));
    std::vector<StaticPart> parts = collision.static_parts();
    ShapeCache cache;
    World world = empty_space();
    const BodyId body = must(world.add(must(cache.prepare_static(parts)), {}));
    const auto walk = [&](double y) {
        return must(world.cast_capsule({.origin = {5, y, -0.3}, .direction = {-1, 0, 0}, .distance = 6}, 0.3, 1.9));
    };

    // The leaf's face is at X = 2.93, and the wall's at 3.
    const Hit stopped = walk(0.5).value();
    EXPECT_EQ(stopped.part, door);
    EXPECT_NEAR(stopped.distance, 1.77, 0.01);

    const std::uint64_t cooked = cache.status().misses;
    parts.at(door).pose.rotation = quarter_turn * parts.at(door).pose.rotation;
    must(world.set_shape(body, must(cache.prepare_static(parts))));
    EXPECT_FALSE(walk(0.5));
    EXPECT_NEAR(walk(-1).value().distance, 1.7, 0.01);
    EXPECT_EQ(cache.status().misses, cooked);

    // The leaf has swung about its hinge, so it now reaches from X = 1.9 to 2.9 along Y = 0.
    const Hit leaf = must(world.cast_ray({.origin = {2, 1, 0}, .direction = {0, -1, 0}, .distance = 2})).value();
    EXPECT_EQ(leaf.part, door);
    EXPECT_NEAR(leaf.distance, 0.97, 0.01);
}

TEST(PhysicsLinkset, EqualPartsAreCookedOnceAndEachHasItsMass) {
    const Conversion cart = must(convert(cart_glb(), {.collision = Collision::hull}));
    ASSERT_EQ(cart.linkset.parts.size(), 5);
    const LinksetCollision collision = must(LinksetCollision::read(cart));
    ShapeCache cache;
    EXPECT_NEAR(must(cache.prepare_dynamic(collision.dynamic_parts())).volume(), 8.64 + 4 * 0.128, 0.01);
    EXPECT_EQ(cache.status().misses, 2);
}

TEST(PhysicsLinkset, AViewersMeshIsOnePartAndALostRenditionIsRefused) {
    Conversion cart = must(convert(cart_glb()));
    const Conversion body = must(convert(cart.renditions.front().bytes, {.size = 2}));
    const LinksetCollision collision = must(LinksetCollision::read(body));
    EXPECT_NEAR(must(ShapeCache().prepare_dynamic(collision.dynamic_parts())).volume(), 8, 0.05);

    cart.renditions.clear();
    EXPECT_THAT(refusals(LinksetCollision::read(cart)), ElementsAre("invalid_collision"));
}

TEST(PhysicsLinkset, TheWholeModelsCollisionServesAtItsScaleHoweverThinOrLong) {
    // The first collides as 1 cm thick. The second is longer than any prim.
    for (const auto& [size, top] : {std::pair{glm::vec3(2, 0.002, 3), 0.005}, {glm::vec3(4, 2, 600), 1.0}}) {
        const Conversion model = must(convert(glb_of(box({0, 0, 0}, size))));
        ASSERT_TRUE(near(model.scale, region_from_gltf(size)));
        const CollisionSource whole =
            must(read_collision(std::ranges::find(model.renditions, "collision", &Rendition::kind)->bytes));
        World world = empty_space();
        must(world.add(static_shape(whole, model.scale), {}));
        const auto down_at = [&](double x) {
            return must(world.cast_ray({.origin = {x, 0, 5}, .direction = {0, 0, -1}, .distance = 9}));
        };
        EXPECT_NEAR(down_at(0.49 * size.z).value().position.z, top, 0.1 * top);
        EXPECT_FALSE(down_at(0.51 * size.z));
    }
}

}  // namespace
}  // namespace meshsmith::physics::testing
