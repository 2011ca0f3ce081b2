#include "base/parallel.hpp"
#include "mesh/collision/scene.hpp"
#include "support/programs.hpp"

namespace meshsmith::testing {
namespace {

Conversion fitted(const Bytes& glb, Options options = {}) {
    options.collision = Collision::hulls;
    options.lod_pixels = 2;
    return converted(glb, options);
}

Surface wall_with_door(float thickness) {
    return wall({0, 0, 0}, {thickness, 4, 3}, {{{0.7, 0}, {1.7, 2.2}}});
}

float door_of_wall(int number) {
    return 0.5F + static_cast<float>(number * 7 % 11) * 0.7F;
}

/// Twenty walls in a hall 60 m long, each with a narrow door in another place. That takes over 32 hulls.
Surface maze() {
    std::vector<Surface> pieces{block({0, 0, -0.2}, {60, 9, 0})};
    for (int i = 0; i < 20; ++i) {
        const float x = 1 + 3 * static_cast<float>(i);
        pieces.push_back(wall({x, 0, 0}, {x + 0.15F, 9, 3}, {{{door_of_wall(i), 0}, {door_of_wall(i) + 0.9F, 2.1}}}));
    }
    return joined(pieces);
}

int open_doors_of_maze(const Conversion& conversion) {
    const Scene scene(conversion);
    int open = 0;
    for (int i = 0; i < 20; ++i) {
        const double y = door_of_wall(i) + 0.45;
        open += scene.avatar_passes({3 * i, y, 0.05}, {3 * i + 2, y, 0.05}) ? 1 : 0;
    }
    return open;
}

TEST(Decompose, AWallLetsAnAvatarThroughItsDoorAlone) {
    for (const float thickness : {0.2F, 0.0F}) {
        for (const float degrees : {0.0F, 23.0F}) {
            SCOPED_TRACE(concat(rounded(thickness), " m thick, turned ", rounded(degrees)));
            const Conversion conversion = fitted(glb_of(turned(wall_with_door(thickness), degrees)));
            const Scene scene(conversion);
            const auto passes = [&](double y) {
                return scene.avatar_passes(turned(DVec3(-1, y, 0.01), degrees), turned(DVec3(1, y, 0.01), degrees));
            };
            EXPECT_TRUE(passes(1.05) && passes(1.35));
            EXPECT_FALSE(passes(0.9) || passes(1.5) || passes(3));
            EXPECT_EQ(conversion.collision.hulls, 3);
            // A turned sheet, once thickened, loses a corner to the edge of its box.
            EXPECT_LE(conversion.collision.vertices, thickness > 0 || degrees == 0 ? 24 : 28);
            EXPECT_EQ(conversion.collision.shape_type, "prim");
            EXPECT_THAT(conversion.warnings, IsEmpty());
        }
    }
}

TEST(Decompose, EachBoxOfARoomStaysOneHull) {
    const std::vector<Box> boxes{{{0, 0, -0.2}, {6, 5, 0}},
                                 {{5.8, 0, 0}, {6, 5, 3}},
                                 {{0.2, 0, 0}, {5.8, 0.2, 2.8}},
                                 {{0.2, 4.8, 0}, {5.8, 5, 2.6}}};
    std::vector<Surface> pieces{wall({0, 0, 0}, {0.2, 5, 3}, {{{0.8, 0}, {1.8, 2.2}}, {{3, 1}, {4.2, 2}}})};
    for (const Box& one : boxes) pieces.push_back(block(one.low, one.high));
    const Conversion conversion = fitted(glb_of(joined(pieces)));
    // A box may take in the 0.2 m of the next wall that is in line with it.
    for (const Box& one : boxes) EXPECT_TRUE(has_box(hull_boxes(conversion), one.low, one.high, 0.201F));
    EXPECT_LE(conversion.collision.hulls, 10);
    EXPECT_LT(conversion.collision.vertices, 9 * conversion.collision.hulls);

    const Scene scene(conversion);
    EXPECT_TRUE(scene.avatar_passes({-1, 1.3, 0.01}, {3, 1.3, 0.01}));
    EXPECT_FALSE(scene.ball_stops({-1, 3.6, 1.5}, {3, 3.6, 1.5}, 0.47));
    EXPECT_NEAR(scene.ball_stops({-1, 3.6, 0.5}, {3, 3.6, 0.5}, 0.1).value_or(0), 0.9, 0.01);
}

TEST(Decompose, ABoothKeepsItsThinBar) {
    const Conversion conversion =
        fitted(glb_of(joined({block({1.9, 0, 0}, {2, 2, 2.5}), block({0, 0, 0}, {1.9, 0.1, 2.5}),
                              block({0, 0.1, 0}, {0.1, 0.5, 2.5}), block({0, 1.5, 0}, {0.1, 2, 2.5}),
                              block({0, 0.5, 2.1}, {0.1, 1.5, 2.5}), block({0.1, 1.96, 1}, {1.9, 1.99, 1.03})})));
    EXPECT_EQ(conversion.collision.hulls, 6);
    EXPECT_EQ(conversion.collision.vertices, 48);
    const Scene scene(conversion);
    EXPECT_TRUE(scene.avatar_passes({-1, 1, 0.01}, {1, 1, 0.01}));
    EXPECT_FALSE(scene.avatar_passes({1, 3, 0.01}, {1, 1, 0.01}));
    EXPECT_FALSE(scene.ball_stops({1, 3, 0.5}, {1, 1, 0.5}, 0.4));
}

TEST(Decompose, AConvexModelIsOneLightHull) {
    const Conversion ball = fitted(glb_of(ellipsoid({1, 2, 3}, 48, 24)));
    EXPECT_EQ(ball.collision.as_dynamic, ShapeKind::hull);
    EXPECT_EQ(ball.collision.shape_type, "convex");
    EXPECT_LT(ball.land_impact.physics, 1.5);
    EXPECT_LT(farthest_uncovered(ball), 0.02);

    // Its faces are in many triangles, which turning rounds off their planes.
    const Conversion crate =
        fitted(glb_of(turned(wall({0, 0, 0}, {1, 2, 3}, {{{0.3, 1}, {0.3, 2}}, {{1.1, 0.4}, {1.1, 2.7}}}), 31)));
    EXPECT_EQ(crate.collision.vertices, 8);
    EXPECT_DOUBLE_EQ(crate.land_impact.physics, 0.36);
}

TEST(Decompose, ASheetIsACentimetreThickAtTheSizeItStands) {
    const Bytes flat = glb_of(wall({1, 0, 0}, {1, 4, 3}, {}));
    const Conversion pane = fitted(flat);
    const DVec3 extent = bounds_of(source_of(pane).convex.hulls.at(0)).extent();
    EXPECT_TRUE(near(Vec3(extent * pane.linkset.parts.at(0).pose.scale), Vec3(0.01, 4, 3), 2e-4F));
    const Bytes roofed =
        glb_of(joined({block({0, 0, 0}, {1, 4, 3}), wall({3, 0, 0}, {3, 4, 3}, {}), block({5, 0, 0}, {8, 1, 1})}));
    for (const double size : {2.0, 8.0, 40.0}) {
        const std::vector<Box> boxes = hull_boxes(fitted(roofed, {.size = size}));
        EXPECT_NEAR(std::ranges::min(boxes, {}, [](const Box& b) { return b.extent().x; }).extent().x, 0.01, 0.001)
            << size;
    }
}

TEST(Decompose, ASealedRoomIsHollowButASolidIsNot) {
    Surface inside = block({0.3, 0.3, 0.3}, {5.7, 4.7, 3.7});
    for (Triangle& triangle : inside.triangles) std::swap(triangle[1], triangle[2]);
    const Surface outside = block({0, 0, 0}, {6, 5, 4});
    const Scene room(fitted(glb_of(joined({outside, inside}))));
    EXPECT_TRUE(room.avatar_passes({1, 1, 0.32}, {5, 4, 0.32}));
    EXPECT_FALSE(room.avatar_passes({1, 1, 0.32}, {7, 1, 0.32}));
    EXPECT_EQ(fitted(glb_of(outside)).collision.hulls, 1);
}

TEST(Decompose, ABowlOfNoThicknessHoldsABall) {
    const Conversion bowl = fitted(glb_of(sheet(48, 12, [](Vec2 uv) {
        const float radius = 2 * uv.y;
        return Vec3(radius * std::cos(uv.x * 6.2831853F), 0.3F * radius * radius, radius * std::sin(uv.x * 6.2831853F));
    })));
    EXPECT_LT(farthest_uncovered(bowl), 0.02);
    const DVec3 rest = Scene(bowl).drop_ball({1.1, 0.4, 1.5}, 0.2);
    EXPECT_LT(glm::length(glm::dvec2(rest)), 1.3);
    EXPECT_NEAR(rest.z, 0.1 + 0.3 * (rest.x * rest.x + rest.y * rest.y), 0.12);
}

TEST(Decompose, TheBudgetRisesToKeepDoorsOpen) {
    const Conversion conversion = fitted(glb_of(maze()));
    EXPECT_EQ(open_doors_of_maze(conversion), 20);
    EXPECT_EQ(open_doors_of_maze(converted(glb_of(maze()), {.lod_pixels = 2})), 20);
    EXPECT_GT(conversion.collision.hulls, 32);
    EXPECT_LE(conversion.collision.hulls, 70);
    EXPECT_THAT(conversion.warnings, IsEmpty());
    EXPECT_LT(farthest_uncovered(conversion), 0.03);
}

TEST(Decompose, AWideDoorInALargeBarnStaysOpen) {
    const Bytes barn = glb_of(joined({wall({0, 0, 0}, {0.2, 40, 5}, {{{11, 0}, {19, 3}}}),
                                      block({39.8, 0, 0}, {40, 40, 5}), block({0.2, 0, 0}, {39.8, 0.2, 5}),
                                      block({0.2, 39.8, 0}, {39.8, 40, 5}), block({0, 0, 5}, {40, 40, 5.2})}));
    const Scene scene(fitted(barn));
    for (const double y : {11.5, 15.0, 18.5}) EXPECT_TRUE(scene.avatar_passes({-1, y, 0.01}, {30, y, 0.01}));
    EXPECT_THAT(codes(fitted(barn, {.max_hulls = 5}).warnings), ElementsAre("opening_closed"));
}

TEST(Decompose, TheStreetsBetweenHutsStayOpen) {
    std::vector<Surface> pieces;
    std::vector<DVec3> doors;
    for (const float x : {0.0F, 8.0F, 16.0F, 24.0F}) {
        for (const float y : {0.0F, 8.0F, 16.0F, 24.0F}) {
            pieces.append_range(std::array{wall({x, y, 0}, {x + 0.2F, y + 4, 3}, {{{y + 1, 0}, {y + 2, 2.1}}}),
                                           block({x + 3.8F, y, 0}, {x + 4, y + 4, 3}),
                                           block({x, y, 3}, {x + 4, y + 4, 3.2}),
                                           block({x + 0.2F, y, 0}, {x + 3.8F, y + 0.2F, 3}),
                                           block({x + 0.2F, y + 3.8F, 0}, {x + 3.8F, y + 4, 3})});
            doors.emplace_back(x, y + 1.5, 0.05);
        }
    }
    const Scene village(fitted(glb_of(joined(pieces))));
    for (const DVec3& door : doors) {
        const DVec3 street = door - DVec3(2, 0, 0);
        EXPECT_TRUE(village.avatar_passes({street.x, -2, street.z}, street) &&
                    village.avatar_passes(street, door + DVec3(2, 0, 0)));
    }
}

TEST(Decompose, ASolidWithAnotherRestingOnItIsNoRoom) {
    // The lintel's underside lies in the piers' tops, so from inside a pier it looks like a ceiling.
    const Bytes arch = glb_of(
        joined({block({0, 0, 0}, {1.5, 1.5, 3}), block({0, 4, 0}, {1.5, 5.5, 3}), block({0, 0, 3}, {1.5, 5.5, 4})}));
    EXPECT_EQ(fitted(arch).collision.vertices, 24);
    EXPECT_EQ(fitted(glb_of(joined({block({0, 0, 0}, {3, 4, 3}), block({0, 0, 3}, {3, 4, 4})}))).collision.vertices, 8);
}

TEST(Decompose, AGivenBudgetHoldsAndClosedDoorsAreReported) {
    const Conversion capped = fitted(glb_of(maze()), {.max_hulls = 24});
    EXPECT_LE(capped.collision.hulls, 24);
    EXPECT_LT(open_doors_of_maze(capped), 20);
    ASSERT_THAT(codes(capped.warnings), ElementsAre("opening_closed"));

    const Conversion one = fitted(glb_of(wall_with_door(0.2F)), {.max_hulls = 1});
    ASSERT_THAT(codes(one.warnings), ElementsAre("opening_closed"));
    EXPECT_EQ(one.warnings[0].found, Figure(1.0));
    EXPECT_THAT(one.warnings[0].where, HasSubstr(", 1.2, 0)"));
    // Shrunk, the door is one that no avatar fits.
    EXPECT_THAT(fitted(glb_of(wall_with_door(0.2F)), {.size = 2, .max_hulls = 1}).warnings, IsEmpty());
}

TEST(Decompose, ALandImpactTargetBoundsTheHulls) {
    const Bytes glb = read_bytes(source_path("examples/gatehouse.glb"));
    ASSERT_GT(fitted(glb, {.size = 1}).land_impact.physics, 5);
    for (const int target : {1, 2, 4}) {
        const Conversion conversion = fitted(glb, {.size = 1, .max_land_impact = target});
        EXPECT_LE(conversion.land_impact.total, target);
        EXPECT_GT(conversion.land_impact.physics, target - 0.5);
    }
}

TEST(Decompose, TheResultDoesNotDependOnTheThreads) {
    const Bytes glb = read_bytes(source_path("examples/gatehouse.glb"));
    std::string alone;
    with_threads(1, [&] { alone = fitted(glb).manifest; });
    EXPECT_EQ(fitted(glb).manifest, alone);
}

}  // namespace
}  // namespace meshsmith::testing
