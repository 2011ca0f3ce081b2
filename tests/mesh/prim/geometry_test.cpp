#include <numbers>

#include "mesh/prim/fixtures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

std::vector<PrimFace> faces_of(const PrimShape& shape) {
    return prim_mesh(shape).value().levels[high];
}

/// More than one where a seam passes through the point.
std::vector<Vec2> uvs_at(const PrimFace& face, const Vec3& point) {
    std::vector<Vec2> uvs;
    for (std::size_t i = 0; i < face.positions.size(); ++i)
        if (near(face.positions[i], point)) uvs.push_back(glm::round(face.uvs[i] * 1000.0F) / 1000.0F);
    return uvs;
}

bool all_face(const PrimFace& face, const Vec3& direction) {
    return !face.normals.empty() &&
           std::ranges::all_of(face.normals, [&](const Vec3& normal) { return near(normal, direction); });
}

/// The area of a regular polygon whose corners are at 0.5.
double polygon_area(int sides) {
    return sides * std::sin(2 * std::numbers::pi / sides) / 8;
}

TEST(PrimGeometry, ABoxHasTheViewersFaceNumbersAndUprightTextures) {
    const std::vector<PrimFace> faces = faces_of({});
    const std::vector<Vec3> facing{{0, 0, 1}, {0, -1, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, 0, -1}};
    // Seen from outside, with Z up on the sides, Y up on the top and Y down on the bottom.
    const std::vector<Vec3> top_left{{-0.5, 0.5, 0.5}, {-0.5, -0.5, 0.5}, {0.5, -0.5, 0.5},
                                     {0.5, 0.5, 0.5},  {-0.5, 0.5, 0.5},  {-0.5, -0.5, -0.5}};
    const std::vector<Vec3> top_right{{0.5, 0.5, 0.5},  {0.5, -0.5, 0.5},  {0.5, 0.5, 0.5},
                                      {-0.5, 0.5, 0.5}, {-0.5, -0.5, 0.5}, {0.5, -0.5, -0.5}};
    ASSERT_EQ(faces.size(), 6);
    for (std::size_t face = 0; face < 6; ++face) {
        SCOPED_TRACE(face);
        EXPECT_TRUE(all_face(faces[face], facing[face]));
        EXPECT_THAT(uvs_at(faces[face], top_left[face]), ElementsAre(Vec2(0, 0)));
        EXPECT_THAT(uvs_at(faces[face], top_right[face]), ElementsAre(Vec2(1, 0)));
        EXPECT_THAT(uvs_at(faces[face], facing[face] - top_left[face]), ElementsAre(Vec2(1, 1)));
    }
}

TEST(PrimGeometry, ACutRenumbersFacesAndTrimsTheTextureWithoutStretchingIt) {
    // From halfway along +X to the end of +Y, and the upper 80% of the height.
    const std::vector<PrimFace> faces =
        faces_of({.path_begin = 10'000, .profile_begin = 18'750, .profile_end = 12'500});
    ASSERT_EQ(faces.size(), 6);
    EXPECT_TRUE(all_face(faces[1], {1, 0, 0}));
    EXPECT_TRUE(all_face(faces[2], {0, 1, 0}));
    EXPECT_TRUE(all_face(faces[3], {0, 0, -1}));
    EXPECT_TRUE(all_face(faces[4], {0, -1, 0}));
    EXPECT_TRUE(all_face(faces[5], glm::normalize(Vec3(-1, -1, 0))));
    EXPECT_THAT(uvs_at(faces[1], {0.5, 0, -0.3}), ElementsAre(Vec2(0.5, 0.8)));
    EXPECT_THAT(uvs_at(faces[4], {0, 0, 0.5}), ElementsAre(Vec2(0, 0)));
    EXPECT_THAT(uvs_at(faces[5], {0, 0, 0.5}), ElementsAre(Vec2(1, 0)));
}

TEST(PrimGeometry, AHollowIsOneFaceThatLooksInwardWithSharpCorners) {
    const std::vector<PrimFace> faces = faces_of({.profile_hollow = 30'000});
    ASSERT_EQ(faces.size(), 7);
    const PrimFace& inner = faces[5];
    for (std::size_t i = 0; i < inner.positions.size(); ++i)
        EXPECT_NEAR(glm::dot(inner.normals[i], inner.positions[i]), -0.3, 1e-5);
    EXPECT_THAT(uvs_at(inner, {0.3, -0.3, 0.5}), ElementsAre(Vec2(0.15, 0), Vec2(0.15, 0)));
    EXPECT_NEAR(area(surface_of(faces[0])), 0.64, 1e-5);
}

TEST(PrimGeometry, RoundFacesAreSmoothAcrossSeamsAndPoles) {
    const PrimFace wall = faces_of(plain_cylinder()).at(1);
    for (std::size_t i = 0; i < wall.positions.size(); ++i)
        EXPECT_TRUE(near(wall.normals[i], wall.positions[i] * Vec3(2, 2, 0)));
    EXPECT_THAT(uvs_at(wall, {0.5, 0, 0.5}), UnorderedElementsAre(Vec2(0, 0), Vec2(1, 0)));
    EXPECT_THAT(uvs_at(wall, {0, 0.5, -0.5}), ElementsAre(Vec2(0.25, 1)));

    const PrimFace ball = faces_of(plain_sphere()).at(0);
    for (std::size_t i = 0; i < ball.positions.size(); ++i)
        EXPECT_TRUE(near(ball.normals[i], ball.positions[i] * 2.0F, 0.01F));
    EXPECT_THAT(uvs_at(ball, {0, 0, 0.5}), ElementsAre(Vec2(0.5, 0.75)));
}

TEST(PrimGeometry, EachLevelHasTheViewersNumberOfSides) {
    const PerLevel<int> sides{24, 15, 9, 6};
    for (std::size_t level = 0; level < level_count; ++level) {
        EXPECT_EQ(whole_prim(plain_torus(), Vec3(1), level).triangles.size(), 2 * sides[level] * sides[level]);
        const double enlarged = level == lowest ? 1.05 * 1.05 : 1;
        EXPECT_NEAR(signed_volume(whole_prim(plain_cylinder(), Vec3(1), level)), polygon_area(sides[level]) * enlarged,
                    1e-5);
    }
}

TEST(PrimGeometry, TaperShearAndTwistActTowardsTheTop) {
    const auto top_of = [](const PrimShape& shape) { return surface_of(faces_of(shape).at(0)); };
    EXPECT_TRUE(has_bounds(top_of({.path_scale_x = 150, .path_shear_y = -20}), {-0.25, -0.7, 0.5}, {0.25, 0.3, 0.5}));
    // A prism's point is on +X, and a quarter turn takes it to +Y.
    EXPECT_TRUE(has_bounds(top_of({.profile_curve = 3, .path_twist = 50}), {-0.433, -0.25, 0.5}, {0.433, 0.5, 0.5}));

    const std::vector<PrimFace> pyramid = faces_of({.path_scale_x = 200, .path_scale_y = 200});
    ASSERT_EQ(pyramid.size(), 6);
    EXPECT_THAT(pyramid[0].triangles, IsEmpty());
    EXPECT_EQ(pyramid[1].triangles.size(), 1);
}

TEST(PrimGeometry, ACirclePathTurnsAboutXFromYTowardsZ) {
    PrimShape quarter = plain_torus(1);
    quarter.path_end = 37'500;
    EXPECT_TRUE(has_bounds(whole_prim(quarter), {-0.5, 0, 0}, {0.5, 0.5, 0.5}));
    EXPECT_NEAR(signed_volume(whole_prim(quarter)), polygon_area(24) * 0.75 / 4, 1e-5);
    EXPECT_TRUE(all_face(faces_of(quarter).front(), {0, -1, 0}));

    // Skew narrows the profile to 0.6, and moves its end 0.2 along X.
    PrimShape skewed = plain_torus(1);
    skewed.path_skew = 40;
    EXPECT_TRUE(has_bounds(surface_of(faces_of(skewed).front()), {-0.1, 0.25, 0}, {0.5, 0.5, 0}));
}

TEST(PrimGeometry, TheCapOfAThinWallDoesNotCrossItsHole) {
    // A triangle that crossed the hole would add its area twice: once forwards and once back.
    const PrimFace top = faces_of({.profile_curve = 17, .profile_hollow = 49'500}).at(0);
    EXPECT_NEAR(area(surface_of(top)), 1 - polygon_area(24) * 0.99 * 0.99, 1e-5);
    EXPECT_GT(worst_normal_agreement(surface_of(top)), 0.999);
}

TEST(PrimGeometry, IllegalValuesAreClampedAndNamed) {
    const auto expect_clamped = [](const PrimShape& given, const PrimShape& legal, std::string_view where,
                                   double used) {
        SCOPED_TRACE(where);
        const Findings warnings = prim_mesh(given).value().warnings;
        ASSERT_THAT(codes(warnings), ElementsAre("prim_adjusted"));
        EXPECT_EQ(warnings[0].where, where);
        EXPECT_EQ(warnings[0].limit, Figure(used));
        EXPECT_THAT(prim_mesh(legal).value().warnings, IsEmpty());
        EXPECT_NEAR(signed_volume(whole_prim(given)), signed_volume(whole_prim(legal)), 2e-3);
    };
    expect_clamped({.path_curve = 0}, {}, "/path_curve", 16);
    expect_clamped({.profile_curve = 9}, {}, "/profile_curve", 1);
    expect_clamped({.path_twist = -120}, {.path_twist = -100}, "/path_twist", -100);
    expect_clamped({.path_taper_x = 50}, {}, "/path_taper_x", 0);
    expect_clamped({.path_begin = 40'000, .path_end = 25'000}, {.path_begin = 24'000, .path_end = 25'000},
                   "/path_begin", 24'000);
    expect_clamped({.profile_curve = 32, .profile_hollow = 45'000}, {.profile_curve = 32, .profile_hollow = 35'000},
                   "/profile_hollow", 35'000);
    expect_clamped({.path_curve = 32}, {.path_curve = 32, .path_scale_y = 150}, "/path_scale_y", 150);
    expect_clamped({.path_curve = 32, .path_scale_y = 175, .path_revolutions = 200, .path_skew = -5},
                   {.path_curve = 32, .path_scale_y = 175, .path_revolutions = 200, .path_skew = -80}, "/path_skew",
                   -80);
    expect_clamped({.path_curve = 32, .path_scale_y = 175, .path_radius_offset = 90},
                   {.path_curve = 32, .path_scale_y = 175, .path_radius_offset = 67}, "/path_radius_offset", 67);
}

TEST(PrimGeometry, RandomPrimsAreSoundAndClosedWhereTheViewersAre) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        SCOPED_TRACE(seed);
        const PrimShape shape = random_prim(seed);
        const PrimMesh mesh = prim_mesh(shape).value();
        for (const std::vector<PrimFace>& faces : mesh.levels) {
            ASSERT_EQ(faces.size(), mesh.levels[high].size());
            for (const PrimFace& face : faces) {
                ASSERT_EQ(face.normals.size(), face.positions.size());
                ASSERT_EQ(face.uvs.size(), face.positions.size());
                for (const Vec3& normal : face.normals) ASSERT_NEAR(glm::length(normal), 1, 1e-5);
            }
        }
        // The viewer leaves a half circle's flat side open, and a slit for the narrowest cuts.
        const int removed = shape.profile_begin + shape.profile_end;
        if ((shape.profile_curve & 15) == 5 || (removed > 0 && removed <= 500)) continue;
        // Edges need not pair up where a taper draws the profile into a line, but the areas must cancel.
        const Surface whole = whole_prim(shape);
        DVec3 sum(0);
        for (const Triangle& triangle : whole.triangles) sum += area_vector(at_corners(whole.positions, triangle));
        EXPECT_LT(glm::length(sum), 1e-5);
    }
}

}  // namespace
}  // namespace meshsmith::testing
