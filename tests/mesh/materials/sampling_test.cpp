// The same point of a quad, sampled as glTF says and as a viewer does.

#include "mesh/formats/image/codecs.hpp"
#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

struct Placing {
    Vec2 offset{0};
    Vec2 scale{1};
    float rotation = 0;
    std::array<int, 2> wrap{10497, 10497};
    Vec2 uv_from{0};
    Vec2 uv_to{1};
};

constexpr int repeat = 10497;
constexpr int clamp = 33071;
constexpr int mirror = 33648;

ViewerMaterial placed_chart(const Placing& placing) {
    GlbBuilder builder = textured_quad(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})", {chart()},
                                       placing.uv_from, placing.uv_to);
    builder.document["samplers"].at(0) = Json::object({{"wrapS", placing.wrap[0]}, {"wrapT", placing.wrap[1]}});
    builder.document["materials"].at(
        0)["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"] =
        Json::object({{"offset", placing.offset}, {"scale", placing.scale}, {"rotation", placing.rotation}});
    return ViewerMaterial(converted(builder.glb(), {.lod_pixels = 2}));
}

/// KHR_texture_transform's matrices, then the sampler's wrapping. Clamping stops at the middle of the chart's last
/// cell.
Vec2 gltf_uv(const Placing& placing, Vec2 uv) {
    uv *= placing.scale;
    const float c = std::cos(placing.rotation);
    const float s = std::sin(placing.rotation);
    uv = Vec2(c * uv.x + s * uv.y, -s * uv.x + c * uv.y) + placing.offset;
    for (int k = 0; k < 2; ++k)
        uv[k] = placing.wrap[k] == clamp    ? std::clamp(uv[k], 0.125F, 0.875F)
                : placing.wrap[k] == mirror ? 1 - std::abs(glm::mod(uv[k], 2.0F) - 1)
                                            : glm::fract(uv[k]);
    return uv;
}

/// A texture entry: about the centre, it turns, then repeats, then shifts, all with V upward.
Vec4 legacy_sample(const Conversion& conversion, Vec2 stored) {
    const LegacyLook& look = conversion.looks.at(0).fallback;
    stored -= 0.5F;
    const float c = std::cos(look.rotation);
    const float s = std::sin(look.rotation);
    const Vec2 uv = Vec2(stored.x * c + stored.y * s, -stored.x * s + stored.y * c) * look.repeats + look.offset + 0.5F;
    return texel_at(image::decode_j2c(rendition_with_id(conversion, look.texture)).value(), {uv.x, 1 - uv.y});
}

void expect_same_texels(const Placing& placing, bool fallback_too = true) {
    const ViewerMaterial material = placed_chart(placing);
    int compared = 0;
    for (int i = 0; i < 49; ++i) {
        const Vec2 uv = glm::mix(placing.uv_from, placing.uv_to, (Vec2(i % 7, i / 7) + Vec2(0.4, 0.55)) / 7.0F);
        const Vec2 in_image = gltf_uv(placing, uv);
        if (largest(glm::abs(glm::fract(in_image * 4.0F) - 0.5F)) > 0.4F) continue;  // Too near a cell's edge to tell.
        const Vec2 stored = material.stored_uv_at(uv);
        EXPECT_TRUE(near(material.sample("baseColorTexture", stored), texel_at(chart(), in_image), 6)) << i;
        EXPECT_TRUE(!fallback_too || near(legacy_sample(material.conversion(), stored), texel_at(chart(), in_image), 6))
            << i;
        ++compared;
    }
    EXPECT_GT(compared, 15);
    EXPECT_EQ(material.conversion().warnings.size(), fallback_too ? 0 : 1);
}

TEST(Sampling, APlainTextureIsUpright) {
    expect_same_texels({});
}

TEST(Sampling, AWholeNumberScaleSurvives) {
    expect_same_texels({.offset = {3, -2}, .scale = {2, 3}});
}

TEST(Sampling, OffsetScaleAndRotationAgree) {
    expect_same_texels(
        {.offset = {0.3, 0.1}, .scale = {-1.5, 1.5}, .rotation = 0.7F, .uv_from = {-1, 0.2}, .uv_to = {0.5, 1.3}});
    expect_same_texels({.offset = {0.3, 0.1}, .scale = {2, 0.7}, .rotation = 1.5707964F});
}

TEST(Sampling, AShearIsExactInPbrAndAWarningForTheFallback) {
    const Placing sheared{.scale = {2, 0.7}, .rotation = 0.5F};
    expect_same_texels(sheared, false);
    EXPECT_THAT(codes(placed_chart(sheared).conversion().warnings), ElementsAre("fallback_inexact"));
}

TEST(Sampling, MirroredWrapIsBaked) {
    expect_same_texels({.wrap = {mirror, repeat}, .uv_from = {-1.2, -0.7}, .uv_to = {2.1, 1.9}});
    expect_same_texels(
        {.offset = {0.2, 0.6}, .scale = {1.3, 1.3}, .rotation = -0.4F, .wrap = {repeat, mirror}, .uv_to = {2, 3}});
    EXPECT_EQ(placed_chart({.wrap = {mirror, mirror}}).texture("baseColorTexture").size, (PixelSize{64, 64}));
}

TEST(Sampling, AClampedMapGoesOnWithItsEdge) {
    expect_same_texels({.wrap = {clamp, clamp}, .uv_from = {-1.2, -0.7}, .uv_to = {2.1, 1.9}});
    expect_same_texels({.offset = {0.1, 0.4}, .wrap = {clamp, repeat}, .uv_from = {-1, -2}, .uv_to = {2, 3}});
    for (const int other : {clamp, repeat, mirror})
        expect_same_texels(
            {.scale = {1.3, 1.3}, .rotation = 0.5F, .wrap = {clamp, other}, .uv_from = {-1, -1}, .uv_to = {2, 2}});
}

TEST(Sampling, AClampedMapThatIsNeverLeftIsNotPadded) {
    const Placing inside{.offset = {0.1, 0.4}, .scale = {0.55, 0.55}, .rotation = 0.5F, .wrap = {clamp, clamp}};
    expect_same_texels(inside);
    EXPECT_EQ(placed_chart(inside).texture("baseColorTexture").size, (PixelSize{64, 64}));
}

TEST(Sampling, AFaceWhollyOnAClampedEdgeTakesThatEdge) {
    // Repeating would wrap this face round to the chart's first column.
    expect_same_texels({.offset = {1, 0}, .scale = {0, 1}, .wrap = {clamp, clamp}});
}

GlbBuilder with_second_uv_set(std::string_view material) {
    GlbBuilder builder = textured_quad(material, {chart()});
    const std::vector<Vec2> swapped{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    const std::size_t uvs =
        builder.add_accessor(bytes_of(swapped), json(R"({"componentType": 5126, "type": "VEC2", "count": 4})"));
    builder.document["meshes"].at(0)["primitives"].at(0)["attributes"]["TEXCOORD_1"] = uvs;
    return builder;
}

TEST(Sampling, AMaterialWhollyOnTheSecondUvSetUsesIt) {
    const ViewerMaterial material(converted(
        with_second_uv_set(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 1}}})").glb()));
    EXPECT_TRUE(
        near(material.sample("baseColorTexture", material.stored_uv_at({0.9, 0.3})), texel_at(chart(), {0.3, 0.9})));
    EXPECT_THAT(codes(material.conversion().warnings), ElementsAre("attribute_ignored"));
}

}  // namespace
}  // namespace meshsmith::testing
