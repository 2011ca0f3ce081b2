#include "base/parallel.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/image/j2c_codestream.hpp"
#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

constexpr std::string_view colour = "baseColorTexture";

ViewerMaterial as_colour(const Picture& picture, const Options& options = {}, std::string_view alpha_mode = "BLEND") {
    const std::string material =
        concat(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": ")", alpha_mode, "\"}");
    return ViewerMaterial(converted(textured_quad(material, {picture}).glb(), options));
}

TEST(Texture, SidesBecomeTheNearestPowerOfTwoInRange) {
    EXPECT_EQ(as_colour(chart({1, 3})).texture(colour).size, (PixelSize{32, 32}));
    EXPECT_EQ(as_colour(chart({211, 150})).texture(colour).size, (PixelSize{256, 128}));
    const ViewerMaterial reduced = as_colour(chart({512, 64}), {.max_texture_size = 128});
    EXPECT_EQ(reduced.texture(colour).size, (PixelSize{128, 64}));
    EXPECT_THAT(codes(reduced.conversion().warnings), ElementsAre("texture_reduced"));
    EXPECT_THAT(codes(check({}, {.max_texture_size = 100}).refusals), ElementsAre("invalid_option"));
}

TEST(Texture, ATinyPaletteKeepsItsColoursExactly) {
    const Picture palette = chart({4, 4});
    const Picture enlarged = as_colour(palette).texture(colour);
    // A texel's centre now falls between two texels, and a viewer blends both.
    for (const Vec2 centre : {Vec2(0.125, 0.375), Vec2(0.875, 0.625)})
        for (const float nudge : {-0.01F, 0.01F})
            EXPECT_EQ(texel_at(enlarged, centre + nudge), texel_at(palette, centre));
}

TEST(Texture, ColourShrinksInLinearLightAndDataDoesNot) {
    const Picture stripes =
        painted({128, 128}, [](Vec2 at) { return Vec4(Vec3(glm::fract(at.x * 64) < 0.5F ? 0 : 255), 255); });
    const ViewerMaterial material(converted(
        textured_quad(
            R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 0}}})",
            {stripes})
            .glb(),
        {.max_texture_size = 32}));
    EXPECT_NEAR(texel_at(material.texture(colour), {0.5, 0.5}).g, 188, 1);  // Half the light, in sRGB.
    EXPECT_NEAR(texel_at(material.texture("metallicRoughnessTexture"), {0.5, 0.5}).g, 128, 1);
}

TEST(Texture, UnseenBlackLeavesNoFringe) {
    const Picture leaf = painted(
        {200, 200}, [](Vec2 at) { return glm::distance(at, Vec2(0.4F)) < 0.3F ? Vec4(250, 200, 40, 255) : Vec4(0); });
    const Picture shrunk = as_colour(leaf, {.max_texture_size = 64}).texture(colour);
    EXPECT_TRUE(std::ranges::any_of(shrunk.texels, [](const Texel& texel) { return texel[3] > 60 && texel[3] < 190; }));
    EXPECT_EQ(texel_at(shrunk, {0.9, 0.9}).a, 0);
    for (const Texel& texel : shrunk.texels) ASSERT_TRUE(near(Vec3(texel[0], texel[1], texel[2]), {250, 200, 40}, 2));
}

TEST(Texture, UnseenBlackLeavesNoFringeAtADiscardLevelEither) {
    const Picture leaf = painted(
        {256, 256}, [](Vec2 at) { return glm::distance(at, Vec2(0.4F)) < 0.3F ? Vec4(250, 200, 40, 255) : Vec4(0); });
    const Picture distant = image::decode_j2c(as_colour(leaf).codestream(colour), 3).value();
    for (const Texel& texel : distant.texels) ASSERT_TRUE(near(Vec3(texel[0], texel[1], texel[2]), {250, 200, 40}, 4));
}

TEST(Texture, AMaskCutNearSolidGetsNoHoles) {
    Picture leaves = landscape({256, 256});
    for (Texel& texel : leaves.texels) texel[3] = texel[0] > 128 ? 255 : 0;
    const ViewerMaterial material(converted(
        textured_quad(
            R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": "MASK", "alphaCutoff": 1})",
            {leaves})
            .glb()));
    const auto is_drawn = [&](const Texel& texel) {
        return texel[3] / 255.0 >= material["alphaCutoff"].number().value();
    };
    EXPECT_TRUE(std::ranges::equal(material.texture(colour).texels, leaves.texels, {}, is_drawn, is_drawn));
}

TEST(Texture, RoughnessMeetsTheFloorBesideFlatChannels) {
    Picture rough = landscape({256, 256});
    for (Texel& texel : rough.texels) texel = {255, texel[1], 0, 255};
    const ViewerMaterial material(converted(
        textured_quad(R"({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}})", {rough}).glb()));
    // All the error is in one channel of three, which costs it 4.8 dB against the mean.
    EXPECT_GT(decibels_between(material.texture("metallicRoughnessTexture"), rough) - 4.8, 38);
}

TEST(Texture, AStripPaletteIsLossless) {
    const Picture strip = landscape({256, 1});
    EXPECT_TRUE(
        std::ranges::equal(std::span<const Texel>(as_colour(strip).texture(colour).texels).first(256), strip.texels));
}

TEST(Texture, AlphaIsKeptOnlyWhereItIsUsed) {
    const auto channels = [](const ViewerMaterial& material) {
        return image::read_codestream(material.codestream(colour)).components;
    };
    const Picture veiled = filled_picture({32, 32}, {1, 2, 3, 100});
    EXPECT_EQ(channels(as_colour(veiled)), 4);
    EXPECT_EQ(channels(as_colour(veiled, {}, "OPAQUE")), 3);
    EXPECT_EQ(channels(as_colour(chart())), 3);
}

TEST(Texture, ColourMeetsItsFloorAtAnySizeAndWithAlpha) {
    for (const std::uint32_t side : {256, 2048}) {
        Picture picture = landscape({side, side / 4});
        picture.texels[0][3] = side == 256 ? 0 : 255;
        const ViewerMaterial material = as_colour(picture);
        EXPECT_GT(decibels_between(material.texture(colour), picture), 38) << side;
        EXPECT_LT(decibels_between(material.texture(colour), picture), 42) << "bytes were wasted";
    }
}

TEST(Texture, NormalsStayWithinTwoDegreesAndOfUnitLength) {
    const auto normal_at = [](Vec2 at) {
        return glm::normalize(Vec3(std::sin(at.x * 90) * std::cos(at.y * 31), std::sin(at.y * 150 + at.x * 7), 1.5));
    };
    // Too short, as filtering leaves them.
    const Picture bumps = painted({256, 256}, [&](Vec2 at) { return Vec4(normal_at(at) * 100.0F + 127.5F, 255); });
    const Picture result = ViewerMaterial(converted(textured_quad(R"({"normalTexture": {"index": 0}})", {bumps}).glb()))
                               .texture("normalTexture");
    double degrees = 0;
    double length = 0;
    for (int i = 0; i < 256 * 256; ++i) {
        const Vec2 at = (Vec2(i % 256, i / 256) + 0.5F) / 256.0F;
        const Vec3 normal = Vec3(texel_at(result, at)) / 127.5F - 1.0F;
        degrees += std::acos(std::min(glm::dot(glm::normalize(normal), normal_at(at)), 1.0F)) * 57.3;
        length += glm::length(normal);
    }
    EXPECT_LT(degrees / (256 * 256), 2);
    EXPECT_NEAR(length / (256 * 256), 1, 0.005);
}

TEST(Texture, EqualResultsAreOneAssetAndAnyThreadCountGivesIt) {
    Picture veiled = landscape({128, 128});
    veiled.texels[5][3] = 0;
    GlbBuilder builder = textured_quad(
        R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 1},
        "normalTexture": {"index": 0}})",
        {landscape({128, 128}), veiled});
    const auto convert_on = [&](unsigned threads) {
        Conversion conversion;
        with_threads(threads, [&] { conversion = converted(builder.glb(), {.lod_pixels = 2}); });
        return conversion;
    };
    const ViewerMaterial material(convert_on(1));
    EXPECT_EQ(std::ranges::count(material.conversion().renditions, "j2c-texture", &Rendition::kind), 2);
    EXPECT_EQ(&material.codestream(colour), &material.codestream("emissiveTexture"));
    EXPECT_EQ(convert_on(0).manifest, material.conversion().manifest);
}

}  // namespace
}  // namespace meshsmith::testing
