#include <numbers>
#include <random>

#include "base/parallel.hpp"
#include "mesh/convert/frontier.hpp"
#include "mesh/lod/hidden.hpp"
#include "mesh/lod/outline.hpp"
#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// A chair's worth of slats, a metre wide, which no few triangles can stand for.
Surface crate() {
    std::vector<Surface> slats;
    for (int i = 0; i < 6; ++i) {
        const float at = 0.18F * static_cast<float>(i);
        slats.push_back(box({at, 0, 0}, {at + 0.1F, 0.8, 0.03}));
        slats.push_back(box({at, 0, 0.57}, {at + 0.1F, 0.8, 0.6}));
        slats.push_back(box({at, 0.8, 0}, {at + 0.1F, 0.83, 0.6}));
        slats.push_back(ellipsoid(Vec3(0.04F), 8, 4));
        for (Vec3& point : slats.back().positions) point += Vec3(at + 0.05F, 0.87, 0.3);
    }
    return joined(slats);
}

Bytes painted_glb(const Surface& surface, std::string_view material = "{}") {
    GlbBuilder builder;
    builder.add(surface, "Thing", builder.add_material("Paint", 0.1));
    builder.document["materials"].at(0).update(json(material));
    return builder.glb();
}

bool has_baked_level(const Conversion& conversion) {
    return std::ranges::any_of(conversion.levels, &LevelReport::baked);
}

TEST(LevelsByLook, APropCostsOneWithALowestLevelOnAFaceOfItsOwn) {
    const Bytes glb = painted_glb(crate());
    ASSERT_GT(converted(glb, {.collision = Collision::box, .lod_pixels = 2}).land_impact.total, 2);
    const Conversion conversion = converted(glb, {.collision = Collision::box});
    EXPECT_EQ(conversion.land_impact.total, 1);
    EXPECT_TRUE(conversion.levels[lowest].baked);
    EXPECT_LT(conversion.levels[lowest].changed.value(), 0.35);

    const std::vector<LinksetFace>& faces = conversion.linkset.parts.at(0).faces;
    ASSERT_EQ(faces.size(), 2);
    EXPECT_TRUE(faces[1].baked);
    EXPECT_EQ(faces[1].look.fallback.alpha, LegacyAlpha::mask);
    EXPECT_EQ(drawn_faces(conversion, high).at(0).triangles.size(), crate().triangles.size());
    EXPECT_THAT(drawn_faces(conversion, high).at(1).triangles, IsEmpty());
    EXPECT_THAT(drawn_faces(conversion, lowest).at(0).triangles, IsEmpty());

    // A viewer without PBR draws one side of each triangle, with the colour map alone.
    const ViewerMaterial material(conversion, 1);
    EXPECT_FALSE(material["doubleSided"].exists());
    EXPECT_EQ(rendition_with_id(conversion, faces[1].look.fallback.texture), material.codestream("baseColorTexture"));
    const Picture colours = material.texture("baseColorTexture");
    EXPECT_TRUE(near(texel_at(colours, {0.1, 0.1}), {89, 188, 137}, 12));
    EXPECT_TRUE(uses_alpha(colours));
    EXPECT_LT(material.codestream("baseColorTexture").size() + material.codestream("normalTexture").size(), 40'000);
}

TEST(LevelsByLook, ABakedLevelGlowsIfItsModelDoes) {
    const Conversion conversion =
        converted(painted_glb(crate(), R"({"emissiveFactor": [1, 0, 0]})"), {.max_land_impact = 1});
    ASSERT_TRUE(has_baked_level(conversion));
    EXPECT_TRUE(near(texel_at(ViewerMaterial(conversion, 1).texture("emissiveTexture"), {0.1, 0.1}), {255, 0, 0}, 12));
}

TEST(LevelsByLook, NothingIsBakedThatMayBeTexturedInTheWorldOrThatSavesNothing) {
    const Conversion blank = converted(glb_of(crate()), {.max_land_impact = 1});
    EXPECT_EQ(blank.land_impact.total, 1);
    EXPECT_FALSE(has_baked_level(blank));
    EXPECT_EQ(blank.faces, 1);
    const Bytes glb = painted_glb(crate());
    EXPECT_FALSE(has_baked_level(converted(glb, {.lod_pixels = 2, .max_land_impact = 1})));
    EXPECT_FALSE(has_baked_level(converted(glb, {.skip_textures = true})));
    const Conversion free_levels = converted(glb, {.target = Target::opensimulator});
    EXPECT_FALSE(has_baked_level(free_levels));
    EXPECT_LE(free_levels.levels[lowest].pixels, 1);
}

TEST(LevelsByLook, TheBytesAreTheSameOnAnyNumberOfThreads) {
    std::vector<std::string> manifests;
    for (const unsigned threads : {1U, 4U})
        with_threads(threads, [&] { manifests.push_back(converted(painted_glb(crate())).manifest); });
    EXPECT_EQ(manifests[0], manifests[1]);
}

TEST(LevelsByLook, AFanSimplifies) {
    constexpr Index spokes = 20'000;
    Surface disc{.positions = {Vec3(0)}};
    for (Index i = 0; i < spokes; ++i) {
        const double angle = 2 * std::numbers::pi * i / spokes;
        disc.positions.emplace_back(std::cos(angle), std::sin(angle), 0);
        disc.triangles.push_back({0, 1 + i, 1 + (i + 1) % spokes});
    }
    for (const std::optional<double> pixels : {std::optional<double>(), std::optional(2.0)}) {
        const Conversion conversion = converted(glb_of(disc), {.collision = Collision::none, .lod_pixels = pixels});
        EXPECT_LT(conversion.levels[medium].triangles, 100);
        EXPECT_LE(conversion.levels[medium].pixels, 2);
        EXPECT_NEAR(area(drawn(conversion, lowest)), 3.1, 0.2);
    }
}

TEST(LevelsByLook, DenseFoliageThinsOutAndKeepsItsCover) {
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
    const auto scatter = [&] { return Vec3{random() % 2001, random() % 2001, random() % 2001} / 1000.0F - 1.0F; };
    Surface leaves;
    for (Index first = 0; first < 15'000; first += 3) {
        const Vec3 stem = scatter();
        for (int k = 0; k < 3; ++k) leaves.positions.push_back(stem + 0.1F * scatter());
        leaves.triangles.push_back({first, first + 1, first + 2});
    }
    // It is blank, so it cannot be baked.
    const Conversion conversion = converted(glb_of(leaves), {.collision = Collision::none, .parts = Parts::one});
    EXPECT_LT(conversion.levels[lowest].triangles, 300);
    const auto cover = [&](std::size_t level) {
        return covered_area(drawn(conversion, level), Vec2(-1.2F), Vec2(1.2F));
    };
    for (const std::size_t level : {medium, low, lowest}) EXPECT_NEAR(cover(level) / cover(high), 1, 0.35) << level;
}

TEST(LevelsByLook, ASeamBetweenPartsIsTheSameInEveryLevel) {
    GlbBuilder builder;
    const std::size_t grass = builder.add_material("Grass", 0);
    for (const float side : {0.0F, -1.0F})
        builder.add(sheet(24, 24,
                          [&](Vec2 uv) {
                              return Vec3(uv.x + side, uv.y, 0.05F * std::sin(20 * uv.y) * std::cos(3 * (uv.x + side)));
                          }),
                    side < 0 ? "West" : "East", grass);
    const Conversion conversion = converted(builder.glb(), {.collision = Collision::none, .parts = Parts::objects});
    ASSERT_EQ(conversion.linkset.parts.size(), 2);
    EXPECT_LT(conversion.levels[lowest].triangles, 400);
    for (const std::size_t level : {medium, low, lowest})
        for (const Surface& half : drawn_faces(conversion, level))
            for (int row = 0; row <= 24; ++row) {
                const float y = static_cast<float>(row) / 24;
                EXPECT_LT(distance_to(half, region_from_gltf(Vec3(0, y, 0.05F * std::sin(20 * y)))), 1e-4) << level;
            }
}

TEST(Budget, TheHighLevelIsReducedOnlyIfItMustBe) {
    const Bytes glb = painted_glb(ellipsoid({1, 1.5, 2}, 96, 48));
    const Conversion small = converted(glb, {.size = 1, .max_land_impact = 1});
    EXPECT_EQ(small.land_impact.total, 1);
    EXPECT_EQ(small.levels[high].triangles, 9216);

    // At this size the whole high level alone would cost over 20.
    const Conversion large = converted(glb, {.size = 20, .max_land_impact = 4, .parts = Parts::one});
    EXPECT_EQ(large.land_impact.total, 4);
    EXPECT_THAT(codes(large.warnings), ElementsAre("triangles_reduced"));
    EXPECT_NEAR(signed_volume(drawn(large)), 4 * std::numbers::pi, 1.5);
}

TEST(Budget, OneThatCannotBeMetSpoilsNothing) {
    GlbBuilder builder;
    for (int i = 0; i < 4; ++i) {
        Surface ball = ellipsoid({1, 1.5, 2 + i}, 24, 12);
        for (Vec3& point : ball.positions) point.x += 3 * static_cast<float>(i);
        builder.add(ball, "Ball");
    }
    for (const std::optional<double> pixels : {std::optional<double>(), std::optional(2.0)}) {
        // Four prims weigh 2 on the server, whatever their levels.
        Options options{.collision = Collision::none, .lod_pixels = pixels, .parts = Parts::objects};
        const Conversion usual = converted(builder.glb(), options);
        options.max_land_impact = 1;
        const Conversion missed = converted(builder.glb(), options);
        EXPECT_THAT(codes(missed.warnings), ElementsAre("land_impact_missed"));
        EXPECT_GT(usual.land_impact.streaming, 2);
        EXPECT_EQ(missed.land_impact.streaming, usual.land_impact.streaming);
    }
}

TEST(HiddenTriangles, GoUnlessTheyShowThroughAnOpening) {
    const std::array paints{render::Paint{}, render::Paint{}};
    Surface furniture = box(Vec3(-0.2F), Vec3(0.2F));
    furniture.material = 1;
    Surfaces closed{box(Vec3(-1), Vec3(1)), furniture};
    lod::remove_hidden(closed, paints, Vec3(2), 48);
    ASSERT_EQ(closed.size(), 1);
    EXPECT_EQ(closed[0].triangles.size(), 12);

    Surfaces open{box(Vec3(-1), Vec3(1)), furniture};
    std::erase_if(open[0].triangles, [&](const Triangle& triangle) { return open[0].normals[triangle[0]].x > 0.5F; });
    lod::remove_hidden(open, paints, Vec3(2), 48);
    ASSERT_EQ(open.size(), 2);
    EXPECT_GE(open[1].triangles.size(), 8);
}

TEST(Outline, ACoarseBallGrowsToItsModelsOutline) {
    const std::array paints{render::Paint{}};
    const Surface ball = ellipsoid(Vec3(1), 48, 24);
    Surfaces coarse{ellipsoid(Vec3(1), 6, 4)};
    ASSERT_LT(signed_volume(coarse[0]), 3);
    lod::fit_outline(coarse, render::survey_of({{&ball}, paints}, Vec3(2.6F)), paints, 256);
    EXPECT_NEAR(signed_volume(coarse[0]), 4.0, 0.3);
}

TEST(Frontier, FindsTheBestChoiceWhereAGreedyOneWouldNot) {
    // The second list's dear option gains the most for its cost, but leaves no room for the first's at a total of 4.
    const std::vector<std::vector<Tradeoff>> lists{{{0, 10}, {4, 3}, {5, 4}}, {{1, 1}, {0, 4}}};
    const Frontier frontier(lists);
    std::vector<std::pair<double, double>> totals;
    for (const auto& [cost, loss] : frontier.totals()) totals.emplace_back(cost, loss);
    EXPECT_THAT(totals, ElementsAre(std::pair(0, 14), std::pair(1, 11), std::pair(4, 7), std::pair(5, 4)));
    EXPECT_THAT(frontier.options_of(2), ElementsAre(1, 1));
}

}  // namespace
}  // namespace meshsmith::testing
