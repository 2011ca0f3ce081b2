#include "support/qhull.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// In metres and region axes.
std::vector<DVec3> hull_points(const Conversion& conversion) {
    std::vector<DVec3> points = decoded(conversion.renditions[0].bytes).bounding_hull;
    for (DVec3& point : points) point = point * conversion.box.extent + conversion.box.center;
    return points;
}

double farthest_outside(const Conversion& conversion) {
    const ConvexHull hull = qhull_of(hull_points(conversion)).value();
    double farthest = 0;
    for (const Vec3& position : drawn(conversion).positions)
        for (const Plane& plane : hull.planes) farthest = std::max(farthest, plane.height_of(position));
    return farthest;
}

TEST(BoundingHull, ASimpleShapeGetsItsTrueHull) {
    const Conversion conversion = converted(glb_of(lopsided_tetrahedron()), {.collision = Collision::hull});
    const std::vector<DVec3> points = hull_points(conversion);
    EXPECT_EQ(points.size(), 4);
    for (const Vec3 corner : {Vec3(3, 1, 2), Vec3(3, 2, 2), Vec3(3, 1, 4), Vec3(7, 1, 2)})
        EXPECT_TRUE(std::ranges::any_of(points, [&](const DVec3& point) { return near(point, corner); }));
}

TEST(BoundingHull, ARoundShapeIsEnclosedWithoutRaisingLandImpact) {
    const Conversion conversion = converted(glb_of(ellipsoid({0.1, 0.2, 0.3}, 64, 32)), {.collision = Collision::hull});
    EXPECT_LT(farthest_outside(conversion), 0.001);
    EXPECT_LT(conversion.land_impact.physics, 1.5);
    // The corners of a plain box would be at 1.73.
    for (const DVec3& point : hull_points(conversion)) EXPECT_LT(glm::length(point / DVec3(0.3, 0.1, 0.2)), 1.5);
}

TEST(BoundingHull, ASheetHasVolumeHoweverItLies) {
    for (const float slope : {0.0F, 0.7F}) {
        const Surface flat = sheet(3, 3, [&](Vec2 uv) { return Vec3(uv.x, 2 * uv.y, slope * (uv.x + uv.y)); });
        const Conversion conversion = converted(glb_of(flat), {.collision = Collision::hull});
        EXPECT_LT(farthest_outside(conversion), 0.005);
        for (const DVec3& point : hull_points(conversion)) EXPECT_LT(distance_to(drawn(conversion), point), 0.02);
    }
}

TEST(BoundingHull, ABoxOrNothingCanBeAskedFor) {
    const Conversion boxed = converted(glb_of(lopsided_tetrahedron()), {.collision = Collision::box});
    EXPECT_EQ(hull_points(boxed).size(), 8);
    EXPECT_LT(farthest_outside(boxed), 1e-3);
    const Conversion bare = converted(glb_of(lopsided_tetrahedron()), {.collision = Collision::none});
    EXPECT_THAT(hull_points(bare), IsEmpty());
    EXPECT_EQ(bare.land_impact.physics, 0);
}

}  // namespace
}  // namespace meshsmith::testing
