#include "mesh/render/comparison.hpp"
#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// Looks down the Z axis at the square from 0 to 1, whose samples are the middles of 16 by 16 cells.
constexpr render::View from_above{.toward = {0, 0, 1},
                                  .right = {1, 0, 0},
                                  .up = {0, 1, 0},
                                  .scale = 16,
                                  .centre = Vec2(-0.5),
                                  .width = 16,
                                  .height = 16};

/// Its V runs down the picture, as in glTF.
Surface square_at(float height, Index material = 0) {
    Surface square = sheet(3, 5, [&](Vec2 uv) { return Vec3(uv, height); });
    for (Vec2& uv : square.uvs) uv.y = 1 - uv.y;
    square.material = material;
    return square;
}

render::Paint textured(Slot slot, const Picture& picture, Material material = {}) {
    material.map(slot) = Map{};
    return {.material = material, .textures = {std::make_shared<render::Mipmaps>(picture)}};
}

std::ptrdiff_t covered_samples(const render::Frame& frame) {
    return std::ranges::count_if(frame.depths(), [](float depth) { return depth > render::background; });
}

TEST(Render, TheNearestSurfaceShowsWhicheverIsDrawnFirst) {
    const std::array paints{render::Paint{{.colour = {1, 0, 0, 1}}}, render::Paint{{.colour = {0, 1, 0, 1}}}};
    for (const float height : {-1.0F, 1.0F}) {
        const Surfaces surfaces{square_at(0), square_at(height, 1)};
        const render::Frame frame({refs_to(surfaces), paints}, from_above);
        ASSERT_EQ(covered_samples(frame), 256);
        EXPECT_EQ(frame.shading_at(100).colour, height > 0 ? Vec3(0, 1, 0) : Vec3(1, 0, 0));
    }
}

TEST(Render, OnlyADoubleSidedSurfaceShowsFromBehindAndItsNormalIsTurned) {
    const Surfaces facing_down{sheet(1, 1, [](Vec2 uv) { return Vec3(uv.y, uv.x, 0); })};
    EXPECT_EQ(covered_samples(render::Frame({refs_to(facing_down), std::array{render::Paint{}}}, from_above)), 0);
    const std::array paints{render::Paint{{.double_sided = true}}};
    const render::Frame frame({refs_to(facing_down), paints}, from_above);
    ASSERT_EQ(covered_samples(frame), 256);
    EXPECT_TRUE(near(frame.shading_at(0).normal, {0, 0, 1}));
}

TEST(Render, AMaskCutsAndBlendingCoversItsShare) {
    const Surfaces surfaces{square_at(0)};
    const Picture top_quarter = painted({16, 16}, [](Vec2 uv) { return Vec4(255, 255, 255, uv.y < 0.25F ? 255 : 0); });
    const std::array masked{textured(Slot::colour, top_quarter, {.alpha_mode = AlphaMode::mask})};
    const render::Frame frame({refs_to(surfaces), masked}, from_above);
    EXPECT_EQ(covered_samples(frame), 64);
    EXPECT_TRUE(frame.covers(255));

    const std::array blended{render::Paint{{.colour = {1, 1, 1, 0.25}, .alpha_mode = AlphaMode::blend}}};
    EXPECT_LE(std::abs(covered_samples(render::Frame({refs_to(surfaces), blended}, from_above)) - 64), 3);
}

TEST(Render, StripesThatAreFinerThanAPixelAreAveraged) {
    // Each sample lies well inside a white stripe, so without mipmaps it would be white.
    const Picture stripes = painted(
        {128, 128}, [](Vec2 uv) { return Vec4(Vec3(std::abs(glm::fract(uv.x * 16) - 0.5F) < 0.25F ? 255 : 0), 255); });
    const Surfaces surfaces{square_at(0)};
    const std::array paints{textured(Slot::colour, stripes)};
    EXPECT_NEAR(render::Frame({refs_to(surfaces), paints}, from_above).shading_at(37).colour.x, 0.216, 0.01);
}

TEST(Render, ANormalMapsRedPointsRightAndItsGreenPointsUp) {
    const Surfaces surfaces{square_at(0)};
    const std::array paints{textured(Slot::normal, filled_picture({4, 4}, {189, 204, 209, 255}))};
    EXPECT_TRUE(
        near(render::Frame({refs_to(surfaces), paints}, from_above).shading_at(37).normal, {0.48, 0.6, 0.64}, 0.01F));
}

TEST(Render, AComparisonCountsThePixelsThatDiffer) {
    const std::array paints{render::Paint{}, render::Paint{{.colour = {1, 0, 0, 1}}}};
    const Surface ball = ellipsoid(Vec3(1), 48, 24);
    const Surface smaller = ellipsoid(Vec3(0.8F), 48, 24);
    Surface red = ball;
    red.material = 1;
    const render::Comparison comparison({{&ball}, paints}, Vec3(2), 168, 6);
    EXPECT_EQ(comparison.changed({{&ball}, paints}), 0);
    EXPECT_EQ(comparison.changed({{&red}, paints}), 1);
    EXPECT_NEAR(comparison.changed({{&smaller}, paints}), 1 - 0.8 * 0.8, 0.04);
}

}  // namespace
}  // namespace meshsmith::testing
