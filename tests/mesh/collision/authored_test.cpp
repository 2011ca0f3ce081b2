#include "mesh/collision/scene.hpp"

namespace meshsmith::testing {
namespace {

/// A slab to be drawn, and a smaller lopsided shape under the name.
GlbBuilder with_proxy(std::string_view name, const Surface& proxy = block({1, 2, 3}, {2, 4, 7})) {
    GlbBuilder builder;
    builder.add(block({0, 0, 0}, {8, 8, 1}), "Floor");
    builder.add(proxy, name);
    return builder;
}

Surface many_boxes(int count) {
    std::vector<Surface> boxes;
    boxes.reserve(count);
    for (int i = 0; i < count; ++i) {
        const Vec3 corner{i % 10, i / 10 % 6, i / 60};
        boxes.push_back(block(corner, corner + 0.4F));
    }
    return joined(boxes);
}

TEST(AuthoredCollision, EveryConventionWinsOverThePolicy) {
    struct Case {
        std::string_view name;
        ShapeKind as_static;
        bool is_drawn;
    };
    for (const Case& one : {Case{"UCX_Floor_01", ShapeKind::hull, false},
                            {"UBX_Floor", ShapeKind::hull, false},
                            {"usp_Floor", ShapeKind::hull, false},
                            {"UCP_Floor", ShapeKind::hull, false},
                            {"Floor_PHYS.001", ShapeKind::trimesh, false},
                            {"Post-colonly", ShapeKind::trimesh, false},
                            {"Post-convcolonly", ShapeKind::hull, false},
                            {"Post-col", ShapeKind::trimesh, true},
                            {"Post-convcol", ShapeKind::hull, true}}) {
        SCOPED_TRACE(one.name);
        GlbBuilder builder;
        if (!one.is_drawn) builder.add(block({0, 0, 0}, {8, 8, 1}), "Floor");
        builder.add(block({1, 2, 3}, {2, 4, 7}), one.name);
        const Conversion conversion = converted(builder.glb(), {.collision = Collision::box});
        EXPECT_EQ(conversion.collision.policy, "authored");
        EXPECT_EQ(conversion.collision.as_static, one.as_static);
        EXPECT_EQ(conversion.collision.as_dynamic, ShapeKind::hull);
        EXPECT_TRUE(has_box(hull_boxes(conversion), {1, 2, 3}, {2, 4, 7}));
        EXPECT_EQ(conversion.levels[high].triangles, 12);
        EXPECT_THAT(codes(conversion.warnings), ElementsAre("collision_from_file"));
    }
}

TEST(AuthoredCollision, AProxyFollowsItsNodesAndEachCopyCollides) {
    GlbBuilder builder = with_proxy("UCX_Post");
    builder.add_node(json(R"({"name": "UCX_Post.001", "mesh": 1, "scale": [-1, 1, 1], "translation": [0, 0, 3]})"));
    const std::vector<Box> boxes = hull_boxes(converted(builder.glb()));
    EXPECT_EQ(boxes.size(), 2);
    EXPECT_TRUE(has_box(boxes, {4, -4, 3}, {5, -2, 7}));
}

TEST(AuthoredCollision, APrefixMakesAHullOfEachPieceAndASuffixOneOfAll) {
    EXPECT_EQ(converted(with_proxy("UCX_Floor", many_boxes(40)).glb(), {.max_hulls = 2}).collision.hulls, 40);
    EXPECT_EQ(converted(with_proxy("Floor-convcolonly", many_boxes(40)).glb()).collision.hulls, 1);
}

TEST(AuthoredCollision, TrianglesAndHullsCollideTogether) {
    GlbBuilder builder = with_proxy("UCX_Post");
    builder.add(wall({6, 0, 0}, {6.2, 4, 3}, {{{0.7, 0}, {1.7, 2.2}}}), "Wall-col");
    const Conversion conversion = converted(builder.glb());
    EXPECT_EQ(conversion.collision.as_static, ShapeKind::trimesh);
    EXPECT_EQ(conversion.collision.hulls, 4);
    const Scene scene(conversion);
    EXPECT_NEAR(scene.ball_stops({-1, 3, 5}, {9, 3, 5}, 0.1).value_or(0), 1.9, 0.01);
    EXPECT_TRUE(scene.avatar_passes({5, 1.2, 0.01}, {7, 1.2, 0.01}));
    EXPECT_FALSE(scene.avatar_passes({5, 3, 0.01}, {7, 3, 0.01}));
}

TEST(AuthoredCollision, ASliverIsRemovedAndCounted) {
    Surface cube = block({1, 2, 3}, {2, 4, 7});
    cube.triangles.push_back({0, 1, 1});
    const Conversion conversion = converted(with_proxy("Floor_PHYS", cube).glb());
    EXPECT_EQ(conversion.collision.triangles, 12);
    ASSERT_THAT(codes(conversion.warnings), ElementsAre("collision_repaired"));
    EXPECT_EQ(conversion.warnings[0].found, Figure(1.0));
    EXPECT_THAT(conversion.warnings[0].where, HasSubstr("Floor_PHYS"));
}

TEST(AuthoredCollision, FlatAndHollowHullsAreRepairedAndReported) {
    const Conversion flat = converted(with_proxy("UCX_Pane", wall({1, 0, 0}, {1, 4, 3}, {})).glb());
    EXPECT_TRUE(has_box(hull_boxes(flat), {0.995, 0, 0}, {1.005, 4, 3}, 5e-4F));
    EXPECT_THAT(codes(flat.warnings), ElementsAre("collision_repaired"));

    const Conversion hollow = converted(with_proxy("UCX_Arch", wall({1, 0, 0}, {2, 4, 3}, {{{1, 0}, {3, 2}}})).glb());
    EXPECT_EQ(hollow.collision.vertices, 8);
    ASSERT_THAT(codes(hollow.warnings), ElementsAre("collision_repaired"));
    EXPECT_THAT(hollow.warnings[0].message, HasSubstr("not convex"));
}

TEST(AuthoredCollision, ThreeHundredBoxesFitTheLimitAndAllCollide) {
    for (const std::string_view name : {"UCX_Floor", "Floor_PHYS"}) {
        const Conversion conversion = converted(with_proxy(name, many_boxes(300)).glb());
        EXPECT_LE(conversion.collision.hulls, 256);
        const Scene scene(conversion);
        EXPECT_NEAR(scene.ball_stops({9.2, 5.2, 6}, {9.2, 5.2, 0}, 0.1).value_or(0), 1.5, 0.01);
        if (name != "UCX_Floor") continue;
        EXPECT_GE(conversion.collision.hulls, 250);
        ASSERT_THAT(codes(conversion.warnings), ElementsAre("collision_reduced"));
        EXPECT_EQ(conversion.warnings[0].found, Figure(300.0));
    }
}

TEST(AuthoredCollision, AHullOfTooManyVerticesIsEnclosedByASimplerOne) {
    const Conversion conversion = converted(with_proxy("USP_Ball", ellipsoid({2, 2, 2}, 48, 24)).glb());
    EXPECT_LE(conversion.collision.vertices, 256);
    EXPECT_THAT(codes(conversion.warnings), ElementsAre("collision_reduced"));
    EXPECT_NEAR(Scene(conversion).ball_stops({3, 3, 3}, {0, 0, 0}, 0.1).value_or(0), std::sqrt(27) - 2.1, 0.03);
}

TEST(AuthoredCollision, AnEmptyNodeIsReportedAndThePolicyApplies) {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron());
    builder.add_node(json(R"({"name": "Trigger-colonly"})"));
    const Conversion conversion = converted(builder.glb());
    EXPECT_EQ(conversion.collision.policy, "auto");
    EXPECT_THAT(codes(conversion.warnings), ElementsAre("proxy_unused"));
}

}  // namespace
}  // namespace meshsmith::testing
