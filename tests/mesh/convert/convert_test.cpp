#include "base/json_view.hpp"
#include "base/parallel.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

Surface quad_at(float x) {
    return sheet(1, 1, [&](Vec2 uv) { return Vec3(x + uv.x / 2, uv.y, x * x / 10); });
}

Surface hills(int cells) {
    return sheet(cells, cells,
                 [](Vec2 uv) { return Vec3(3 * uv.x, 2 * uv.y, 0.2F * std::sin(9 * uv.x) * std::cos(7 * uv.y)); });
}

TEST(ToViewer, AGridOverTheVertexLimitIsSplitWithNothingLost) {
    const Surface grid = hills(256);
    const Conversion conversion = converted(glb_of(grid), {.lod_pixels = 2});
    const Surfaces faces = drawn_faces(conversion);
    ASSERT_EQ(faces.size(), 2);
    for (const Surface& face : faces) EXPECT_LE(face.positions.size(), 65532);
    EXPECT_EQ(conversion.levels[high].triangles, grid.triangles.size());
    EXPECT_NEAR(area(joined(faces)), area(grid), 0.001);
    EXPECT_EQ(open_edges(joined(faces)), 4 * 256);
    EXPECT_EQ(drawn_faces(conversion, lowest).size(), 2);
}

TEST(ToViewer, AFaceHolds65532VerticesAndNoMore) {
    Surface soup = flat_shaded(hills(105));
    for (Index i = 0; i < soup.uvs.size(); ++i) soup.uvs[i] = Vec2(i % 256, i / 256) / 256.0F;
    const auto faces_for = [&](std::size_t triangles) {
        return converted(glb_of(extracted(soup, std::span(soup.triangles).first(triangles))), {.lod_pixels = 2}).faces;
    };
    EXPECT_EQ(faces_for(65532 / 3), 1);
    EXPECT_EQ(faces_for(65532 / 3 + 1), 2);
}

TEST(ToViewer, NineColoursBecomeTwoPartsInOneBox) {
    GlbBuilder builder;
    for (int i = 0; i < 9; ++i)
        builder.add(quad_at(static_cast<float>(i)), "", builder.add_material(concat("Colour ", i), i / 10.0));
    const Conversion conversion = converted(builder.glb());
    ASSERT_EQ(conversion.parts, 2);
    const Surfaces faces = drawn_faces(conversion);
    const JsonDocument manifest = parse_json(conversion.manifest).value();
    for (std::size_t i = 0; i < 9; ++i) {
        EXPECT_TRUE(near(bounds(faces[i]).low, Vec3(static_cast<double>(i * i) / 10, i, 0)));
        EXPECT_EQ(manifest.root["parts"].items()[i / 8]["faces"].items()[i % 8]["source"].whole_number(), i);
    }
    // The root carries the collision of all nine.
    EXPECT_TRUE(std::ranges::any_of(decoded(conversion.renditions[0].bytes).bounding_hull,
                                    [](const DVec3& point) { return point.y > 0.49; }));
    EXPECT_THAT(decoded(conversion.renditions[1].bytes).bounding_hull, IsEmpty());
    EXPECT_EQ(conversion.land_impact.server, 1);
}

TEST(ToViewer, InstancesAndEqualMaterialsShareOneFace) {
    GlbBuilder builder;
    builder.add(box({0, 0, 0}, {0.1, 0.2, 0.3}), "Brick", builder.add_material("Clay", 0.5));
    builder.add(box({0, 1, 0}, {0.1, 1.2, 0.3}), "Brick", builder.add_material("Clay", 0.5));
    for (int i = 1; i < 300; ++i)
        builder.add_node(Json::object({{"mesh", 0}, {"translation", Json::array({0.2 * i, 0, 0})}}));
    const Conversion conversion = converted(builder.glb(), {.lod_pixels = 2});
    EXPECT_EQ(conversion.faces, 1);
    EXPECT_NEAR(signed_volume(drawn(conversion)), 301 * 0.006, 0.01);
    EXPECT_TRUE(has_bounds(drawn(conversion), {0, 0, 0}, {0.3, 59.9, 1.2}));
}

TEST(ToViewer, AFlatAxisIsFlooredWithoutComplaint) {
    const Conversion conversion = converted(glb_of(quad_at(0)));
    EXPECT_EQ(conversion.box.extent, DVec3(0.001, 0.5, 1));
    EXPECT_EQ(conversion.linkset.parts[0].pose.scale, DVec3(0.01, 0.5, 1));
    EXPECT_TRUE(near(decoded(conversion.renditions[0].bytes).levels[high][0].normalized_scale, {0.01, 0.5, 1}, 1e-7F));
    EXPECT_THAT(conversion.warnings, IsEmpty());
}

TEST(ToViewer, AModelInTheWrongUnitShrinksEvenlyAndOffersSize) {
    const Bytes glb = glb_of(box({0, 0, 0}, {4000, 2000, 1000}));
    const Conversion clamped = converted(glb);
    EXPECT_EQ(clamped.scale, DVec3(16, 64, 32));
    ASSERT_THAT(codes(clamped.warnings), ElementsAre("scale_clamped"));
    EXPECT_THAT(clamped.warnings[0].remedy, HasSubstr("--size"));

    const Conversion sized = converted(glb, {.size = 8});
    EXPECT_EQ(sized.scale, DVec3(2, 8, 4));
    EXPECT_EQ(sized.box.extent, DVec3(1000, 4000, 2000));
    EXPECT_THAT(sized.warnings, IsEmpty());
}

TEST(ToViewer, StreamingCostGrowsWithSize) {
    const Bytes glb = glb_of(ellipsoid({1, 2, 3}, 48, 24));
    const auto cost_at = [&](double size) {
        return converted(glb, {.size = size, .lod_pixels = 2}).land_impact.streaming;
    };
    EXPECT_LT(2 * cost_at(0.5), cost_at(5));
    EXPECT_LT(2 * cost_at(5), cost_at(50));
}

TEST(ToViewer, FarFlungUvIslandsKeepTheirTexels) {
    Surface far = quad_at(1);
    for (Vec2& uv : far.uvs) uv = uv * 0.3F + 1000.125F;
    for (const Vec2& uv : drawn(converted(glb_of(joined({quad_at(0), far})))).uvs) {
        const float texel = uv.x - std::round(uv.x);
        EXPECT_LT(std::min({std::abs(texel), std::abs(texel - 0.125F), std::abs(texel - 0.425F)}), 2e-4);
    }
}

TEST(ToViewer, OutputIsTheSameOnEveryRunAndThreadCount) {
    GlbBuilder builder;
    for (int i = 0; i < 10; ++i)
        builder.add(i == 0 ? hills(90) : ellipsoid(Vec3(0.1 * i, 1, 0.5), 24, 12), "",
                    builder.add_material("", i / 10.0));
    const auto run_on = [&](unsigned threads) {
        Conversion conversion;
        with_threads(threads, [&] { conversion = converted(builder.glb()); });
        return std::tuple(conversion.manifest, conversion.renditions.at(0).bytes, conversion.renditions.at(1).bytes);
    };
    const auto alone = run_on(1);
    for (const unsigned threads : {1, 2, 0}) EXPECT_TRUE(run_on(threads) == alone) << threads;
}

TEST(Convert, ProgressRisesToTheEnd) {
    std::vector<double> shares;
    ASSERT_TRUE(convert(glb_of(hills(8)), {}, {}, [&](double done) { shares.push_back(done); }));
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_EQ(shares.back(), 1);
}

TEST(Convert, OptionsOutOfRangeAreRefused) {
    EXPECT_THAT(codes(check(glb_of(hills(1)), {.size = 1025, .lod_pixels = NAN}).refusals),
                ElementsAre("invalid_option", "invalid_option"));
}

TEST(ToGltf, AViewersMeshComesBackUprightInTheUnitBox) {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron(), "", builder.add_material("A", 0));
    builder.add(box({1, 2, 3}, {1.1, 2.2, 3.4}), "", builder.add_material("B", 1));
    const Conversion gltf = converted(converted(builder.glb()).renditions[0].bytes);
    EXPECT_EQ(gltf.box.extent, DVec3(1));
    ASSERT_EQ(gltf.renditions[0].file, "model.glb");

    // The oracle tests pin the way in, so going in again shows the way out.
    const Surfaces faces = drawn_faces(converted(gltf.renditions[0].bytes));
    ASSERT_EQ(faces.size(), 2);
    EXPECT_TRUE(has_bounds(faces[1], Vec3(-0.5), Vec3(-0.4F)));
    EXPECT_NEAR(signed_volume(faces[0]), 1.0 / 6, 1e-3);
    EXPECT_GT(worst_normal_agreement(faces[0]), 0.9999);
    for (std::size_t i = 0; i < faces[0].positions.size(); ++i)
        if (faces[0].positions[i].z > 0) {
            EXPECT_TRUE(near({faces[0].uvs[i], 0}, {0.2, 0.7, 0}));
        }
    EXPECT_THAT(std::string(text_of(gltf.renditions[0].bytes)), HasSubstr(R"("metallicFactor":0.0)"));
}

}  // namespace
}  // namespace meshsmith::testing
