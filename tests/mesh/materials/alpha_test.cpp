#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

constexpr std::string_view blended =
    R"({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})";
constexpr std::string_view masked =
    R"({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})";
constexpr std::string_view plain = R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})";

std::string mode_of(const GlbBuilder& builder) {
    return std::string(ViewerMaterial(converted(builder.glb()))["alphaMode"].text().value_or("OPAQUE"));
}

/// Its upper half is solid. Below are a disc with a smoothed outline on the left, and glass on the right.
Picture atlas() {
    return painted({128, 128}, [](Vec2 uv) {
        const float disc = std::clamp((0.2F - glm::distance(uv, Vec2(0.25, 0.75))) * 64, 0.0F, 1.0F);
        return Vec4(200, 100, 50, uv.y < 0.5F ? 255 : uv.x < 0.5F ? 255 * disc : 100);
    });
}

TEST(Alpha, TheModeIsThatOfTheTexelsUnderTheTriangles) {
    EXPECT_EQ(mode_of(textured_quad(blended, {chart()})), "OPAQUE");
    EXPECT_EQ(mode_of(textured_quad(blended, {atlas()}, {0, 0}, {1, 0.5})), "OPAQUE");
    EXPECT_EQ(mode_of(textured_quad(blended, {atlas()}, {0, 0}, {0.5, 1})), "MASK");
    EXPECT_EQ(mode_of(textured_quad(blended, {atlas()})), "BLEND");
    EXPECT_EQ(mode_of(textured_quad(masked, {atlas()}, {0, 0}, {1, 0.5})), "OPAQUE");

    GlbBuilder cut_out = textured_quad(masked, {atlas()});
    cut_out.document["materials"].at(0)["alphaCutoff"] = 0.3;
    const ViewerMaterial material(converted(cut_out.glb()));
    EXPECT_EQ(material["alphaMode"].text(), "MASK");
    EXPECT_EQ(material["alphaCutoff"].number(), 0.3);
}

TEST(Alpha, AFewPinholesAreCutOutButGauzeIsBlended) {
    const auto with_holes_every = [](int spacing) {
        const Picture picture = painted({128, 128}, [&](Vec2 uv) {
            return Vec4(0, 99, 0, glm::ivec2(uv * 128.0F) % spacing == glm::ivec2(0) ? 60 : 255);
        });
        return mode_of(textured_quad(blended, {picture}));
    };
    EXPECT_EQ(with_holes_every(6), "MASK");
    EXPECT_EQ(with_holes_every(2), "BLEND");
}

TEST(Alpha, WrappingAndTransformsChooseTheTexels) {
    GlbBuilder builder = textured_quad(blended, {atlas()}, {-3, -1}, {4, -0.5});
    EXPECT_EQ(mode_of(builder), "OPAQUE");
    builder.document["samplers"].at(0)["wrapT"] = 33648;
    EXPECT_EQ(mode_of(builder), "BLEND");
    builder.document["materials"].at(0)["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json(R"({"KHR_texture_transform": {"offset": [0, 0.5]}})");
    EXPECT_EQ(mode_of(builder), "OPAQUE");
}

TEST(Alpha, AFactorOrVertexAlphaOrOneTexelOfAPaletteKeepsBlending) {
    GlbBuilder builder = textured_quad(blended, {chart()});
    builder.document["materials"].at(0)["pbrMetallicRoughness"]["baseColorFactor"] = json("[1, 1, 1, 0.9]");
    EXPECT_EQ(mode_of(builder), "BLEND");

    builder = textured_quad(blended, {chart()});
    const std::size_t colours = builder.add_accessor(bytes_of(std::vector(4, Vec4(1, 1, 1, 0.5))),
                                                     json(R"({"componentType": 5126, "type": "VEC4", "count": 4})"));
    builder.document["meshes"].at(0)["primitives"].at(0)["attributes"]["COLOR_0"] = colours;
    EXPECT_EQ(mode_of(builder), "BLEND");

    const Picture palette{.size = {3, 1}, .texels = {{9, 9, 9, 255}, {9, 9, 9, 128}, {9, 9, 9, 0}}};
    EXPECT_EQ(mode_of(textured_quad(blended, {palette}, {0.4, 0.4}, {0.41, 0.41})), "BLEND");
}

GlbBuilder pixel_art(const Picture& picture, Vec2 from = Vec2(0), Vec2 to = Vec2(1)) {
    GlbBuilder builder = textured_quad(plain, {picture}, from, to);
    builder.document["samplers"].at(0)["magFilter"] = 9728;
    return builder;
}

TEST(PixelArt, IsEnlargedByWholeStepsAndKeepsItsColoursExactly) {
    const Picture art = landscape({128, 64});
    const Picture texture = ViewerMaterial(converted(pixel_art(art).glb())).texture("baseColorTexture");
    ASSERT_EQ(texture.size, (PixelSize{512, 256}));
    for (std::size_t i = 0; i < texture.texels.size(); ++i)
        ASSERT_EQ(texture.texels[i], art.texels[i / 512 / 4 * 128 + i % 512 / 4]) << i;

    const auto size_for = [](PixelSize size, std::uint32_t most) {
        return ViewerMaterial(converted(pixel_art(chart(size)).glb(), {.max_texture_size = most}))
            .texture("baseColorTexture")
            .size;
    };
    EXPECT_EQ(size_for({16, 16}, 1024), (PixelSize{256, 256}));
    EXPECT_EQ(size_for({16, 16}, 128), (PixelSize{128, 128}));
    EXPECT_EQ(size_for({256, 1}, 2048), (PixelSize{1024, 32}));
}

TEST(PixelArt, AFaceOnTheEdgeIsMovedToTheMiddleOfATexel) {
    const ViewerMaterial material(converted(pixel_art(chart({16, 16}), {0, 0.2}, {0.0001, 0.21}).glb()));
    EXPECT_EQ(material["baseColorTexture"]["extensions"]["KHR_texture_transform"]["offset"].vector<Vec2>()->x,
              0.5F / 256);
}

}  // namespace
}  // namespace meshsmith::testing
