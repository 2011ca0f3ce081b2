#include <random>

#include "mesh/model/triangle_tree.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

TEST(Scale, TheAxisMapTurnsUpToZAndForwardToX) {
    EXPECT_EQ(region_from_gltf(DVec3(1, 2, 3)), DVec3(3, 1, 2));
    EXPECT_EQ(gltf_from_region(DVec3(3, 1, 2)), DVec3(1, 2, 3));
}

TEST(Scale, TheWrapperIsClampedOnEachAxisAlone) {
    EXPECT_EQ(wrapper_scale({.extent = {0.001, 4, 128}}), DVec3(0.01, 2, 64));
    EXPECT_EQ(wrapper_scale({.extent = {25, 50, 100}}, 8), DVec3(2, 4, 8));
}

TEST(Scale, TheRuleCentresThenStretchesThenTurns) {
    // (2, 4, 7) is (7, 2, 4) in region axes, (2, 0.5, 1) from the centre, and (4, 1.5, 1) once
    // stretched. A quarter turn about Z then gives (-1.5, 4, 1).
    const ReferenceBox reference{.center = {5, 1.5, 3}, .extent = {4, 1, 2}};
    const Pose pose{.position = {100, 200, 30}, .rotation = {std::sqrt(0.5), 0, 0, std::sqrt(0.5)}, .scale = {8, 3, 2}};
    EXPECT_TRUE(near(point_in_region({2, 4, 7}, reference, pose), {98.5, 204, 31}));
}

TEST(TriangleTree, AgreesWithTestingEveryTriangle) {
    std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
    const auto point = [&] { return Vec3{random() % 2001, random() % 2001, random() % 2001} / 1000.0F - 1.0F; };
    Surface soup;
    for (Index i = 0; i < 900; i += 3) {
        const Vec3 corner = point();
        // Every tenth is a line, which has no plane to measure from.
        soup.positions.append_range(
            std::array{corner, corner + point() * 0.2F, i % 30 == 0 ? corner : corner + point() * 0.2F});
        soup.triangles.push_back({i, i + 1, i + 2});
    }
    const TriangleTree tree(soup.positions, soup.triangles);
    TriangleTree::Hint hint;
    for (int query = 0; query < 300; ++query) {
        const Vec3 at = point() * 1.5F;
        EXPECT_NEAR(std::sqrt(tree.nearest(at, 10, 0, hint).distance_squared), distance_to(soup, at), 1e-4);
    }
    EXPECT_EQ(tree.nearest(Vec3(5), 1, 0, hint).triangle, no_index);
}

}  // namespace
}  // namespace meshsmith::testing
