// Maps that lie in ways that a viewer cannot draw. In each fixture, a point's first UV is its X and Y.

#include "mesh/materials/shown.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

constexpr std::string_view packed_map = "metallicRoughnessTexture";

/// A material and its pictures, with nothing drawn yet.
GlbBuilder with_material(std::string_view material, const std::vector<Picture>& pictures) {
    GlbBuilder builder = textured_quad(material, pictures);
    builder.document["scenes"].at(0)["nodes"] = Json::array_t();
    return builder;
}

Surface wall(Vec2 from, Vec2 to, float depth = 0, int cells = 1) {
    Surface surface = sheet(cells, cells, [&](Vec2 at) { return Vec3(glm::mix(from, to, at), depth); });
    for (Vec2& uv : surface.uvs) uv = glm::mix(from, to, uv);
    return surface;
}

std::optional<Vec4> chart_at(const Vec2& uv) {
    static const Picture picture = chart();
    if (largest(glm::abs(glm::fract(uv * 4.0F) - 0.5F)) > 0.35F) return std::nullopt;
    return texel_at(picture, uv);
}

Vec4 only_red(const Vec4& texel) {
    return {texel.r, -1, -1, -1};
}

TEST(Placement, ALightMapGoesOverWallsWhoseTextureStillTiles) {
    GlbBuilder builder = with_material(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "occlusionTexture": {"index": 0, "texCoord": 1}})",
                                       {chart()});
    // The two walls have the same first UVs, and a half each of the light map, which is turned.
    const auto lit_at = [](Vec3 at) { return Vec2(at.y / 6 + at.z / 2, at.x / 3); };
    for (const float depth : {0.0F, 1.0F}) {
        Surface surface = wall(Vec2(0), Vec2(3), depth);
        for (const Vec3& position : surface.positions) surface.second_uvs.push_back(lit_at(position));
        add_whole(builder, surface, "", 0);
    }
    const Conversion conversion = converted(builder.glb(), surfaces_only);
    EXPECT_THAT(conversion.warnings, IsEmpty());
    EXPECT_EQ(ViewerMaterial(conversion).texture("baseColorTexture").size, (PixelSize{64, 64}));
    EXPECT_EQ(wrong_share(conversion, "baseColorTexture", [](Vec3 at) { return chart_at(at); }), 0);
    EXPECT_EQ(wrong_share(conversion, packed_map, [&](Vec3 at) { return chart_at(lit_at(at)).transform(only_red); }),
              0);
}

TEST(Placement, OcclusionAndRoughnessWithDifferentTransformsShareATexture) {
    const GlbBuilder builder = textured_quad(R"({"occlusionTexture": {"index": 0}, "pbrMetallicRoughness":
        {"metallicRoughnessTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [3, 2]}}}}})",
                                             {chart()});
    const Conversion conversion = converted(builder.glb(), surfaces_only);
    EXPECT_THAT(conversion.warnings, IsEmpty());
    EXPECT_EQ(wrong_share(conversion, packed_map, [](Vec3 at) { return chart_at(at).transform(only_red); }), 0);
    const auto roughness_at = [](Vec3 at) {
        return chart_at(Vec2(at) * Vec2(3, 2)).transform([](Vec4 texel) { return Vec4(-1, texel.g, texel.b, -1); });
    };
    EXPECT_EQ(wrong_share(conversion, packed_map, roughness_at), 0);
}

TEST(Placement, ANormalMapFromAnotherUvSetKeepsItsDirection) {
    // The second set's U runs along the first's V, which is down the image. So a tilt towards red becomes one
    // away from green.
    GlbBuilder builder = with_material(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "normalTexture": {"index": 1, "texCoord": 1}})",
                                       {chart(), filled_picture({32, 32}, {204, 128, 230, 255})});
    Surface surface = wall(Vec2(0), Vec2(1));
    for (const Vec2& uv : surface.uvs) surface.second_uvs.emplace_back(uv.y, 1 - uv.x);
    add_whole(builder, surface, "", 0);
    const auto tilted = [](Vec3) { return Vec4(128, 51, 230, -1); };
    EXPECT_EQ(wrong_share(converted(builder.glb(), surfaces_only), "normalTexture", tilted, 3), 0);
}

TEST(Placement, AThirdUvSetIsLeftOut) {
    const GlbBuilder builder = textured_quad(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "normalTexture": {"index": 0, "texCoord": 1}, "occlusionTexture": {"index": 0, "texCoord": 2}})",
                                             {chart()});
    const ViewerMaterial material(converted(builder.glb(), surfaces_only));
    EXPECT_THAT(codes(material.conversion().warnings), ElementsAre("map_left_out"));
    EXPECT_FALSE(material[packed_map].exists());
    EXPECT_TRUE(material["normalTexture"].exists());
}

constexpr std::string_view plain_material = R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})";

GlbBuilder with_clamped_chart() {
    GlbBuilder builder = with_material(plain_material, {chart()});
    builder.document["samplers"] = json(R"([{"wrapS": 33071, "wrapT": 33071}])");
    return builder;
}

TEST(Placement, ASmallDecalOnALargeWallStaysSharp) {
    for (const float turn : {0.0F, 0.6F}) {
        GlbBuilder builder = with_clamped_chart();
        builder.document["materials"].at(
            0)["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"] =
            Json::object({{"rotation", turn}, {"offset", Vec2(0.25, 0)}});
        add_whole(builder, wall(Vec2(-20, -12), Vec2(11, 19)), "", 0);
        const Conversion conversion = converted(builder.glb(), {.lod_pixels = 2, .max_texture_size = 128});
        const auto uv_at = [&](Vec3 at) {
            return Vec2(std::cos(turn) * at.x + std::sin(turn) * at.y + 0.25F,
                        std::cos(turn) * at.y - std::sin(turn) * at.x);
        };
        const auto clamped = [&](Vec3 at) { return chart_at(glm::clamp(uv_at(at), 0.125F, 0.875F)); };
        const auto on_decal = [&](Vec3 at) {
            return largest(glm::abs(uv_at(at) - 0.5F)) < 0.5F ? chart_at(uv_at(at)) : std::nullopt;
        };
        EXPECT_EQ(wrong_share(conversion, "baseColorTexture", clamped), 0);
        EXPECT_EQ(wrong_share(conversion, "baseColorTexture", on_decal), 0);
        EXPECT_NEAR(area(drawn(conversion)), 31 * 31, 0.1);
        EXPECT_THAT(codes(conversion.warnings), Not(Contains("texture_reduced")));
    }
}

TEST(Placement, MaterialsThatClampOneImageShareItsPaddedCopy) {
    GlbBuilder builder = with_clamped_chart();
    builder.document["materials"].push_back(json(plain_material));
    add_whole(builder, wall(Vec2(-1), Vec2(1)), "", 0);
    add_whole(builder, wall(Vec2(0), Vec2(3), 1), "", 1);
    const Conversion conversion = converted(builder.glb(), surfaces_only);
    EXPECT_EQ(texture_count(conversion), 1);
    const auto clamped = [](Vec3 at) { return chart_at(glm::clamp(Vec2(at), 0.125F, 0.875F)); };
    EXPECT_EQ(wrong_share(conversion, "baseColorTexture", clamped), 0);
}

TEST(Placement, AnIslandOfManyRepeatsIsFoldedIntoSixteenBits) {
    constexpr float repeats = 1000;
    GlbBuilder builder = with_material(plain_material, {chart()});
    Surface ground = wall(Vec2(0), Vec2(1), 0, 97);
    for (Vec2& uv : ground.uvs) uv *= repeats;
    add_whole(builder, ground, "", 0);
    const Surface shown = drawn(converted(builder.glb(), surfaces_only));
    EXPECT_EQ(shown.triangles.size(), ground.triangles.size());
    for (std::size_t i = 0; i < shown.uvs.size(); ++i) {
        // Unfolded, a UV would be rounded by up to 1/131 of a repeat.
        const Vec2 wanted = glm::round(Vec2(shown.positions[i].y, shown.positions[i].z) * 97.0F) / 97.0F * repeats;
        const Vec2 moved = shown.uvs[i] - wanted;
        ASSERT_LT(largest(glm::abs(moved - glm::round(moved))), 1.0 / 1024);
    }
}

}  // namespace
}  // namespace meshsmith::testing
