#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// Of 4,096, 1,024, 256 and 64 triangles.
Surface ball(int level) {
    return ellipsoid({1, 1.5, 2}, 64 >> level, 32 >> level);
}

std::vector<std::size_t> authored_triangles(const Conversion& conversion) {
    std::vector<std::size_t> counts;
    for (const LevelReport& level : conversion.levels) counts.push_back(level.authored ? level.triangles : 0);
    return counts;
}

Conversion named(const std::vector<std::pair<std::string_view, int>>& nodes, const Options& options = {}) {
    GlbBuilder builder;
    for (const auto& [name, level] : nodes) builder.add(ball(level), name);
    return converted(builder.glb(), options);
}

TEST(AuthoredLod, NumbersRunEitherWay) {
    EXPECT_THAT(authored_triangles(named({{"Ball_LOD2", 2}, {"Ball_LOD0", 0}, {"Ball_LOD3", 3}, {"Ball_LOD1", 1}})),
                ElementsAre(4096, 1024, 256, 64));
    EXPECT_THAT(
        authored_triangles(named({{"Ball_lod0.001", 3}, {"Ball_lod1.001", 2}, {"Ball_lod2.001", 1}, {"Ball.001", 0}})),
        ElementsAre(4096, 1024, 256, 64));
}

TEST(AuthoredLod, TheManifestNamesTheNodesThatTheHighLevelDoesNotDraw) {
    const Conversion conversion = named({{"Ball_LOD0", 3}, {"Ball_LOD3", 2}, {"UCX_Ball", 3}, {"Rock-col", 3}});
    EXPECT_EQ(json(conversion.manifest).at("hiddenNodes").compact(), "[0,2]");
    EXPECT_THAT(named({{"Ball", 3}}).manifest, Not(HasSubstr("hiddenNodes")));
}

TEST(AuthoredLod, MissingLevelsAreGeneratedWithinTolerance) {
    const Conversion conversion = named({{"Ball_LOD0", 0}, {"Ball_LOD1", 1}}, {.lod_pixels = 2});
    EXPECT_THAT(authored_triangles(conversion), ElementsAre(4096, 1024, 0, 0));
    EXPECT_GT(conversion.levels[medium].pixels, 0.1);
    EXPECT_LT(conversion.levels[low].triangles, 256);
    EXPECT_LE(conversion.levels[lowest].pixels, 2);
}

TEST(AuthoredLod, AGapInTheNumbersIsAGeneratedLevel) {
    EXPECT_THAT(authored_triangles(named({{"Ball_LOD0", 0}, {"Ball_LOD3", 3}})), ElementsAre(4096, 0, 0, 64));
    EXPECT_THAT(authored_triangles(named({{"Ball", 0}, {"Ball_LOD0", 3}})), ElementsAre(4096, 0, 0, 64));
}

TEST(AuthoredLod, ACrudeLevelIsKeptWithAWarningAndNotPassedDown) {
    const Conversion conversion = named({{"Ball_LOD0", 0}, {"Ball_LOD1", 4}});
    EXPECT_THAT(authored_triangles(conversion), ElementsAre(4096, 16, 0, 0));
    EXPECT_THAT(codes(conversion.warnings), ElementsAre("lod_over_tolerance"));
    EXPECT_GT(conversion.levels[low].triangles, 16);
}

TEST(AuthoredLod, NamesThatMissTheRuleArePointedOut) {
    for (const std::string_view second : {"ball_LOD1", "Ball_LOD1.002", "Ball LOD 1", "Ball_LOD4"})
        EXPECT_THAT(codes(named({{"Ball_LOD0", 0}, {second, 1}}).warnings), ElementsAre("lod_ignored")) << second;

    GlbBuilder builder;
    builder.add(ball(3), "Ball");
    builder.add_node(
        Json::object({{"name", "Shape"}, {"mesh", builder.add_mesh({builder.primitive(ball(3))}, "UCX_Ball")}}));
    EXPECT_THAT(codes(check(builder.glb()).warnings), ElementsAre("proxy_unused"));
}

TEST(AuthoredLod, ANamesakeWithoutTheLevelDoesNotVanishAtIt) {
    GlbBuilder builder;
    for (const int level : {0, 2, 0}) builder.add(ball(level), level == 0 ? "Ball_LOD0" : "Ball_LOD1", {}, false);
    builder.add_node(json(R"({"children": [0, 1]})"));
    builder.add_node(json(R"({"children": [2], "translation": [5, 0, 0]})"));
    EXPECT_TRUE(has_bounds(drawn(converted(builder.glb()), medium), {-2, -1, -1.5}, {2, 6, 1.5}, 0.06F));
}

TEST(AuthoredLod, MsftLodReplacesTheNodeUnderItsParent) {
    for (const bool also_in_scene : {false, true}) {
        GlbBuilder builder;
        builder.add(ball(0), "Ball", {}, false);
        for (const int level : {1, 2}) builder.add(ball(level), "Lower", {}, also_in_scene);
        builder.document["nodes"].at(0)["extensions"] = json(R"({"MSFT_lod": {"ids": [1, 2]}})");
        builder.add_node(json(R"({"children": [0], "translation": [10, 0, 0]})"));
        const Conversion conversion = converted(builder.glb());
        EXPECT_THAT(authored_triangles(conversion), ElementsAre(4096, 1024, 256, 0));
        EXPECT_TRUE(has_bounds(drawn(conversion, low), {-2, 9, -1.5}, {2, 11, 1.5}));
    }
}

TEST(AuthoredLod, ObjectsWithAndWithoutLevelsShareAModel) {
    GlbBuilder builder;
    const std::size_t paint = builder.add_material("Paint", 1);
    builder.add(ball(0), "Ball_LOD0", paint);
    builder.add(ball(2), "Ball_LOD1", builder.add_material("Only far away", 0.5));
    builder.document["nodes"].at(builder.add(ball(0), "Plain", paint))["translation"] = json("[5, 0, 0]");
    const Conversion conversion = converted(builder.glb());

    const Surfaces near_faces = drawn_faces(conversion, high);
    const Surfaces far_faces = drawn_faces(conversion, medium);
    EXPECT_EQ(near_faces[0].triangles.size(), 8192);
    EXPECT_THAT(near_faces[1].triangles, IsEmpty());
    EXPECT_EQ(far_faces[1].triangles.size(), 256);
    EXPECT_LT(far_faces[0].triangles.size(), 600);
    EXPECT_TRUE(has_bounds(far_faces[0], {-2, 4, -1.5}, {2, 6, 1.5}, 0.06F));
}

}  // namespace
}  // namespace meshsmith::testing
