// A proxy replaces the collision of its own object, and of no other.

#include "mesh/collision/scene.hpp"

namespace meshsmith::testing {
namespace {

constexpr Box post{{0, 0, 0}, {0.4, 0.4, 1}};
constexpr Box crate{{3, 0, 0}, {3.8, 0.6, 0.5}};
constexpr Box round_the_post{{0.05, 0.05, 0}, {0.35, 0.35, 0.9}};

Surface block_of(const Box& box) {
    return block(box.low, box.high);
}

/// Nodes 0 and 1 are drawn, and node 2 is a proxy that is a little smaller than the post.
GlbBuilder post_and_crate(std::string_view proxy, bool proxy_is_in_scene = true) {
    GlbBuilder builder;
    builder.add(block_of(post), "Post");
    builder.add(block_of(crate), "Crate");
    builder.add(block_of(round_the_post), proxy, {}, proxy_is_in_scene);
    return builder;
}

void expect_hulls(const Conversion& conversion, const std::vector<Box>& expected) {
    const std::vector<Box> found = hull_boxes(conversion);
    EXPECT_EQ(found.size(), expected.size());
    for (const Box& box : expected) EXPECT_TRUE(has_box(found, box.low, box.high)) << box.low.x;
}

TEST(ProxyOwners, AProxyBelongsToTheObjectThatItNames) {
    for (const std::string_view name : {"UCX_Post", "UCX_post_01", "UBX_Post.001", "Post-convcolonly"}) {
        SCOPED_TRACE(name);
        const Conversion conversion = converted(post_and_crate(name).glb());
        expect_hulls(conversion, {round_the_post, crate});
        EXPECT_EQ(conversion.collision.policy, "mixed");
    }
    expect_hulls(converted(post_and_crate("UCX_Crate").glb()), {round_the_post, post});
}

TEST(ProxyOwners, AnUnknownNameGoesByItsParentOrElseItsPlace) {
    GlbBuilder under_the_crate = post_and_crate("UCX_Shape", false);
    under_the_crate.document["nodes"][1]["children"] = {2};
    expect_hulls(converted(under_the_crate.glb()), {round_the_post, post});
    expect_hulls(converted(post_and_crate("UCX_Shape").glb()), {round_the_post, crate});
}

TEST(ProxyOwners, AnEmptyNodesProxyStandsForAllThatIsUnderIt) {
    GlbBuilder builder = post_and_crate("UCX_Yard");
    builder.document["scenes"][0]["nodes"] = {2};
    builder.add_node(json(R"({"name": "Yard", "children": [0, 1]})"));
    const Conversion conversion = converted(builder.glb());
    expect_hulls(conversion, {round_the_post});
    EXPECT_EQ(conversion.collision.policy, "authored");
}

TEST(ProxyOwners, TheOptionAppliesToTheOtherObjects) {
    const Bytes glb = post_and_crate("UCX_Post").glb();
    for (const Parts parts : {Parts::one, Parts::objects}) {
        const Conversion none = converted(glb, {.collision = Collision::none, .parts = parts});
        expect_hulls(none, {round_the_post});
        EXPECT_EQ(none.collision.policy, "authored");
        EXPECT_THAT(none.warnings, IsEmpty());

        const Conversion boxed = converted(glb, {.collision = Collision::box, .parts = parts});
        expect_hulls(boxed, {round_the_post, crate});
        EXPECT_THAT(boxed.warnings, IsEmpty());

        const Conversion exact = converted(glb, {.collision = Collision::mesh, .parts = parts});
        EXPECT_EQ(exact.collision.triangles, 24);
    }
}

TEST(ProxyOwners, DerivedHullsJoinAProxysTriangles) {
    const Conversion conversion = converted(post_and_crate("Post_PHYS").glb());
    EXPECT_EQ(conversion.collision.as_static, ShapeKind::trimesh);
    const Scene scene(conversion);
    EXPECT_NEAR(scene.ball_stops({0.2, 0.2, 2}, {0.2, 0.2, 0}, 0.1).value_or(0), 1, 0.01);
    EXPECT_NEAR(scene.ball_stops({3.4, 0.2, 2}, {3.4, 0.2, 0}, 0.1).value_or(0), 1.4, 0.01);
}

TEST(WholeCollision, ThinPartsStayValidAndInPlace) {
    GlbBuilder builder;
    builder.add(wall({1, 0, 0}, {1, 1, 2}, {}), "Left");
    builder.add(wall({1, 3, 0}, {1, 5, 1}, {}), "Right");
    const Conversion conversion = converted(builder.glb(), {.parts = Parts::objects});
    ASSERT_EQ(conversion.parts, 2);
    expect_hulls(conversion, {{{1, 0, 0}, {1, 1, 2}}, {{1, 3, 0}, {1, 5, 1}}});
}

TEST(WholeCollision, MoreHullsThanOneShapeHoldsAreMergedOnlyInTheWhole) {
    GlbBuilder builder;
    for (const float z : {0.0F, 2.0F}) {
        std::vector<Surface> cubes;
        for (int i = 0; i < 150; ++i) {
            const Vec3 corner{i % 15, i / 15, z};
            cubes.push_back(block(corner, corner + 0.4F + z / 20));
        }
        const std::string name = z > 0 ? "Upper" : "Lower";
        builder.add(joined(cubes), name);
        builder.add(joined(cubes), concat("UCX_", name));
    }
    const Conversion conversion = converted(builder.glb(), {.lod_pixels = 2, .parts = Parts::objects});
    EXPECT_NEAR(conversion.land_impact.physics, 300 * 0.36, 0.01);
    EXPECT_LE(source_of(conversion).convex.hulls.size(), 256);
    EXPECT_LT(farthest_uncovered(conversion), 0.03);
}

}  // namespace
}  // namespace meshsmith::testing
