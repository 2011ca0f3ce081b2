#include "mesh/formats/image/codecs.hpp"
#include "mesh/prim/fixtures.hpp"
#include "support/image_files.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// A ramp that faces up and is off centre on every axis. The picture's top left is (-0.1, 0.4, 0).
Picture ramp(PixelSize size = {64, 64}) {
    return sculpt_map(size, [&](double column, double row) {
        const double right = column / (size.width - 1);
        return DVec3(0.5 * right - 0.1, 0.4 - 0.6 * row / (size.height - 1), 0.2 * right);
    });
}

Surface sculpted(std::uint8_t sculpt_type, const Picture& map = ramp(), std::size_t level = high) {
    return whole_prim(sculpt_of(sculpt_type, image::encode_png(map)), Vec3(1), level);
}

TEST(PrimSculpt, APixelIsAPointAndTheTextureLiesAsTheMapDoes) {
    for (const std::uint8_t type : Bytes{3, 3 + 64}) {
        const Surface sheet = sculpted(type);
        EXPECT_TRUE(has_bounds(sheet, {-0.1, -0.2, 0}, {0.4, 0.4, 0.2}, 0.003F));
        for (std::size_t i = 0; i < sheet.positions.size(); ++i) {
            const Vec2 uv = sheet.uvs[i];
            EXPECT_TRUE(near(sheet.positions[i], {0.5 * uv.x - 0.1, 0.4 - 0.6 * uv.y, 0.2 * uv.x}, 0.02F));
            EXPECT_GT(sheet.normals[i].z * (type == 3 ? 1.0F : -1.0F), 0.7);
        }
    }
}

TEST(PrimSculpt, AMirrorStillFacesOutward) {
    const Surface sheet = sculpted(3 + 128);
    EXPECT_TRUE(has_bounds(sheet, {-0.4, -0.2, 0}, {0.1, 0.4, 0.2}, 0.003F));
    EXPECT_GT(sheet.normals[0].z, 0.7);
    EXPECT_LT(sculpted(3 + 128 + 64).normals[0].z, -0.7);
}

TEST(PrimSculpt, TheTypeSaysWhichEdgesJoin) {
    EXPECT_EQ(open_edges(sculpted(1)), 0);
    EXPECT_EQ(open_edges(sculpted(2)), 0);
    EXPECT_EQ(open_edges(sculpted(3)), 4 * 32);
    EXPECT_EQ(open_edges(sculpted(4)), 2 * 32);
}

TEST(PrimSculpt, TheGridFollowsTheLevelAndTheMapsProportions) {
    const PerLevel<std::size_t> triangles{2048, 512, 128, 72};
    for (std::size_t level = 0; level < level_count; ++level)
        EXPECT_EQ(sculpted(3, ramp(), level).triangles.size(), triangles[level]);
    EXPECT_EQ(sculpted(3, ramp({16, 16})).triangles.size(), 128);
    EXPECT_EQ(open_edges(sculpted(4, ramp({32, 128}))), 2 * 16);
}

TEST(PrimSculpt, MapsMayBeJpegOrJpeg2000) {
    EXPECT_EQ(whole_prim(sculpt_of(3, image::encode_j2c(ramp(), {}))).positions, sculpted(3).positions);
    EXPECT_TRUE(
        has_bounds(whole_prim(sculpt_of(3, jpeg_file(ramp(), false))), {-0.1, -0.2, 0}, {0.4, 0.4, 0.2}, 0.03F));
}

TEST(PrimSculpt, AMapWithoutSurfaceIsASphereAndSaysSo) {
    const PrimShape blank = sculpt_of(1, image::encode_png(filled_picture({64, 64}, {9, 9, 9, 255})));
    EXPECT_THAT(codes(prim_mesh(blank).value().warnings), ElementsAre("prim_adjusted"));
    EXPECT_NEAR(signed_volume(whole_prim(blank)), 0.113, 0.002);
}

TEST(PrimSculpt, BadMapsAndTypesAreRefusedWithARemedy) {
    const auto refusal = [](const PrimShape& shape, const Policy& policy = {}) {
        const auto mesh = prim_mesh(shape, policy);
        if (mesh) return std::string("accepted");
        const Finding& finding = mesh.error().refusals.at(0);
        EXPECT_NE(finding.remedy, "");
        return concat(to_string(finding.code), " ", finding.where);
    };
    const Bytes png = image::encode_png(ramp());
    const Bytes j2c = image::encode_j2c(ramp(), {});
    EXPECT_EQ(refusal(sculpt_of(1, {})), "invalid_prim /sculpt_map");
    EXPECT_EQ(refusal(sculpt_of(0, png)), "invalid_prim /sculpt_type");
    EXPECT_EQ(refusal(sculpt_of(5, png)), "invalid_prim /sculpt_type");
    EXPECT_EQ(refusal(sculpt_of(64, png)), "invalid_prim /sculpt_type");
    EXPECT_EQ(refusal(sculpt_of(1, image::encode_png(ramp({3, 3})))), "invalid_prim /sculpt_map");
    EXPECT_EQ(refusal(sculpt_of(1, image::encode_png(ramp({2, 8})))), "accepted");
    EXPECT_EQ(refusal(sculpt_of(1, Bytes(100, 'x'))), "unsupported_image /sculpt_map");
    EXPECT_EQ(refusal(sculpt_of(1, Bytes(png.begin(), png.end() - 30))), "malformed_image /sculpt_map");
    EXPECT_EQ(refusal(sculpt_of(1, png), {.max_image_side = 32}), "image_too_large /sculpt_map");
    EXPECT_EQ(refusal(sculpt_of(1, j2c), {.max_image_side = 32}), "image_too_large /sculpt_map");
}

}  // namespace
}  // namespace meshsmith::testing
