#include "import/fixtures.hpp"
#include "support/pictures.hpp"

namespace meshsmith::testing {
namespace {

Surface ball_at(float x, int columns) {
    Surface ball = ellipsoid(Vec3(1), columns, columns / 2);
    for (Vec3& position : ball.positions) position.x += x;
    return ball;
}

TEST(SideLevels, ObjectsAndMaterialsAreMatchedByNameAndTheProxyCollides) {
    GlbBuilder model;
    model.add(ball_at(0, 32), "Left", model.add_material("Red", 1));
    model.add(ball_at(3, 32), "Right", model.add_material("Dull", 0));
    // Its objects and materials are in the other order, and one material has another colour.
    GlbBuilder level;
    level.add(ball_at(3, 16), "Right_LOD2", level.add_material("Dull", 0.3));
    level.add(ball_at(0, 12), "Left", level.add_material("Red", 1));
    const Scratch scratch;
    scratch.write("pair_LOD2.glb", level.glb());
    scratch.write("pair_phys.GLB", glb_of(box({-1, -1, -1}, {4, 1, 1})));

    const Import result = run_import(scratch.write("pair.glb", model.glb()));
    ASSERT_EQ(result.status, 0) << result.text();
    EXPECT_EQ(result.report.root["collisionProxies"].number(), 1);
    EXPECT_EQ(result.report.root["materials"].number(), 2);
    const Conversion conversion = converted(result.glb, {.lod_pixels = 2});
    const Surfaces faces = drawn_faces(conversion, medium);
    ASSERT_EQ(faces.size(), 2);
    EXPECT_NEAR(signed_volume(faces[0]), signed_volume(ball_at(0, 12)), 0.01);
    EXPECT_NEAR(signed_volume(faces[1]), signed_volume(ball_at(3, 16)), 0.01);
    EXPECT_TRUE(near(bounds(faces[1]).center(), {0, 3, 0}, 0.01F));
}

TEST(SideLevels, PiecesThatLieApartAreOneLevelCentredOnAnUnnamedModel) {
    GlbBuilder model;
    model.add(ball_at(0, 32));
    GlbBuilder level;
    level.add(box({9, -1, -1}, {10, 1, 1}), "One");
    level.add(box({10, -1, -1}, {11, 1, 1}), "Two");
    const Scratch scratch;
    scratch.write("ball_LOD1.glb", level.glb());
    const Conversion conversion = converted(run_import(scratch.write("ball_LOD3.glb", model.glb())).glb);
    ASSERT_TRUE(conversion.levels[medium].authored || conversion.levels[low].authored);
    const Surface lower = drawn(conversion, conversion.levels[medium].authored ? medium : low);
    EXPECT_TRUE(has_bounds(lower, Vec3(-1), Vec3(1)));
    EXPECT_NEAR(signed_volume(lower), 8, 0.01);
}

TEST(SideLevels, ALevelBringsItsOwnTexturedMaterial) {
    GlbBuilder model;
    model.add(ball_at(0, 16), "One", model.add_material("Red", 1));
    model.add(ball_at(3, 16), "Quad", model.add_material("Dull", 0));
    const Scratch scratch;
    scratch.write("m_LOD0.glb",
                  textured_quad(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})", {chart()}).glb());
    const Conversion conversion = converted(run_import(scratch.write("m.glb", model.glb())).glb);
    EXPECT_EQ(ViewerMaterial(conversion, 2).texture("baseColorTexture").texels, chart().texels);
}

TEST(SideLevels, ADamagedOneIsNamed) {
    const Scratch scratch;
    scratch.write("ball_LOD1.glb", bytes_of(std::string_view("glTF")));
    const Import result = run_import(scratch.write("ball.glb", glb_of(ball_at(0, 8))));
    EXPECT_THAT(result.codes("refusals"), ElementsAre("malformed_glb"));
    EXPECT_THAT(result.text(), HasSubstr("ball_LOD1.glb"));
}

}  // namespace
}  // namespace meshsmith::testing
