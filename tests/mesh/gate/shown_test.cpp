// What is converted is what a glTF client shows.

#include "mesh/gate/options.hpp"
#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

Surface cube_at(float x) {
    return box({x, 0, 0}, {x + 1, 1, 1});
}

Json& primitive_of(GlbBuilder& builder, std::size_t mesh = 0) {
    return builder.document["meshes"].at(mesh)["primitives"].at(0);
}

std::size_t add_vectors(GlbBuilder& builder, const std::vector<Vec3>& values) {
    return builder.add_accessor(bytes_of(values),
                                Json::object({{"componentType", 5126}, {"type", "VEC3"}, {"count", values.size()}}));
}

/// A cube with one morph target, which raises its top by 2 m.
GlbBuilder stretching_cube() {
    GlbBuilder builder;
    builder.add(cube_at(0), "Cube");
    std::vector<Vec3> steps;
    for (const Vec3& position : cube_at(0).positions) steps.emplace_back(0, 2 * position.y, 0);
    const std::size_t accessor = add_vectors(builder, steps);
    primitive_of(builder)["targets"].push_back(Json::object({{"POSITION", accessor}}));
    return builder;
}

/// Binds the first node's mesh to one joint, which stands at `position`.
void add_skin(GlbBuilder& builder, const DVec3& position) {
    const std::size_t count = cube_at(0).positions.size();
    const auto accessor = [&](ByteView bytes, int component) {
        return builder.add_accessor(bytes,
                                    Json::object({{"componentType", component}, {"type", "VEC4"}, {"count", count}}));
    };
    const std::size_t joints = accessor(Bytes(4 * count), 5121);
    const std::size_t weights = accessor(bytes_of(std::vector(count, Vec4(1, 0, 0, 0))), 5126);
    primitive_of(builder)["attributes"].update(Json::object({{"JOINTS_0", joints}, {"WEIGHTS_0", weights}}));
    const std::size_t joint = builder.add_node(Json::object({{"name", "Bone"}, {"translation", position}}));
    builder.document["skins"].push_back(Json::object({{"joints", Json::array({joint})}}));
    builder.document["nodes"].at(0)["skin"] = 0;
}

void hide(GlbBuilder& builder, std::size_t node) {
    builder.document["nodes"].at(node)["extensions"] = json(R"({"KHR_node_visibility": {"visible": false}})");
}

std::size_t add_group(GlbBuilder& builder, std::string_view name, const std::vector<Surface>& pieces) {
    Json group = Json::object({{"name", name}});
    for (const Surface& piece : pieces) group["children"].push_back(builder.add(piece, "Piece", {}, false));
    return builder.add_node(group);
}

Surface ball(int columns) {
    return ellipsoid(Vec3(1), columns, columns / 2);
}

TEST(Morphs, ANodesWeightsReplaceItsMeshsAndTheBoxFollows) {
    GlbBuilder builder = stretching_cube();
    builder.document["meshes"].at(0)["weights"] = json("[0.5]");
    EXPECT_TRUE(has_bounds(drawn(converted(builder.glb())), {0, 0, 0}, {1, 1, 2}));

    // The three copies of the mesh are 2 m, 1 m and 3 m tall.
    builder.add_node(json(R"({"mesh": 0, "weights": [0], "translation": [2, 0, 0]})"));
    builder.add_node(json(R"({"mesh": 0, "weights": [1], "translation": [4, 0, 0]})"));
    const Surface all = drawn(converted(builder.glb()));
    EXPECT_TRUE(has_bounds(all, {0, 0, 0}, {1, 5, 3}));
    EXPECT_NEAR(signed_volume(all), 6, 0.01);
}

TEST(Morphs, NormalsTurnToo) {
    GlbBuilder builder;
    builder.add(sheet(1, 1, [](Vec2 uv) { return Vec3(uv, 0); }), "Sheet");
    const std::size_t normals = add_vectors(builder, std::vector(4, Vec3(0, 2, 0)));
    primitive_of(builder)["targets"].push_back(Json::object({{"NORMAL", normals}}));
    builder.document["meshes"].at(0)["weights"] = json("[0.5]");
    builder.add(box({0, 0, -2}, {1, 1, -1}), "Depth");
    const Surface surface = drawn(converted(builder.glb()));
    EXPECT_EQ(std::ranges::count_if(surface.normals,
                                    [](const Vec3& normal) { return near(normal, {0.707, 0, 0.707}, 0.01F); }),
              4);
}

TEST(Morphs, TheyApplyBeforeTheSkin) {
    GlbBuilder builder = stretching_cube();
    builder.document["meshes"].at(0)["weights"] = json("[1]");
    add_skin(builder, {0, 1, 0});
    EXPECT_TRUE(has_bounds(drawn(converted(builder.glb(), {.rig = Rig::rest_pose})), {0, 0, 1}, {1, 1, 4}));
}

TEST(Visibility, WhatIsUnderAHiddenNodeIsLeftOutButLevelsAndProxiesCount) {
    GlbBuilder builder;
    builder.add(ball(32), "Ball");
    hide(builder, builder.add(ball(16), "Ball_LOD1"));
    hide(builder, builder.add(box(Vec3(-1), Vec3(1)), "UCX_Ball"));
    hide(builder, add_group(builder, "Backdrop", {cube_at(9)}));
    hide(builder, builder.add(cube_at(5), "Ball"));
    const Conversion conversion = converted(builder.glb());
    EXPECT_TRUE(has_bounds(drawn(conversion), Vec3(-1), Vec3(1), 0.02F));
    EXPECT_TRUE(conversion.levels[medium].authored);
    EXPECT_THAT(codes(conversion.warnings), Contains("hidden_nodes_ignored").Times(1));
    EXPECT_EQ(json(conversion.manifest)["collision"]["policy"], "authored");
    EXPECT_EQ(json(conversion.manifest)["hiddenNodes"], json("[1, 2, 3, 5]"));
}

TEST(Groups, AnEmptyParentNamesALevelOrAProxy) {
    for (const std::string_view high_name : {"Chair_LOD0", "Chair"}) {
        GlbBuilder builder;
        // Each piece of the high level has fewer triangles than the one piece of the medium level.
        add_group(builder, high_name, {ball(12), ball(12), ball(12)});
        add_group(builder, "Chair_LOD1", {ball(16)});
        add_group(builder, "UCX_Chair", {box(Vec3(-1), Vec3(1))});
        const Conversion conversion = converted(builder.glb());
        EXPECT_TRUE(conversion.levels[medium].authored) << high_name;
        EXPECT_NEAR(signed_volume(drawn(conversion)), 3 * signed_volume(ball(12)), 0.01);
        EXPECT_NEAR(signed_volume(drawn(conversion, medium)), signed_volume(ball(16)), 0.01);
        EXPECT_THAT(codes(conversion.warnings), Not(Contains("proxy_unused")));
    }
}

TEST(Groups, AProxysNameAboveTheWholeModelDoesNotHideIt) {
    GlbBuilder builder;
    add_group(builder, "Wall_PHYS", {cube_at(0)});
    EXPECT_TRUE(has_bounds(drawn(converted(builder.glb())), Vec3(0), Vec3(1)));
}

TEST(FarOrigin, AModelAtSurveyCoordinatesKeepsItsSize) {
    // Floats are half a metre apart there.
    const DVec3 survey(5'400'000.13, 310.5, -6'200'000.27);
    GlbBuilder still;
    still.add(box(Vec3(0), {0.1, 0.2, 0.3}), "Stone");
    GlbBuilder rigged = still;
    still.document["nodes"].at(0)["translation"] = survey;
    add_skin(rigged, survey);
    for (const GlbBuilder& builder : {still, rigged}) {
        const Json manifest = json(converted(builder.glb(), {.rig = Rig::rest_pose}).manifest);
        EXPECT_NEAR(manifest["referenceExtent"][0].get<double>(), 0.3, 1e-5);
        EXPECT_NEAR(manifest["referenceExtent"][1].get<double>(), 0.1, 1e-5);
        EXPECT_NEAR(manifest["referenceCenter"][1].get<double>(), 5'400'000.18, 1e-4);
    }
}

TEST(Unused, ATextureWithoutUvsAndSpareAttributesEachGetOneWarning) {
    GlbBuilder builder = textured_quad(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})", {chart()});
    EXPECT_THAT(check(builder.glb()).warnings, IsEmpty());
    primitive_of(builder)["attributes"].erase("TEXCOORD_0");
    EXPECT_THAT(codes(check(builder.glb()).warnings), ElementsAre("missing_uvs"));

    builder = {};
    for (std::size_t mesh = 0; mesh < 3; ++mesh) {
        builder.add(cube_at(0), concat("Cube", mesh));
        Json& attributes = primitive_of(builder, mesh)["attributes"];
        attributes.update(Json::object({{"TEXCOORD_1", attributes["TEXCOORD_0"]}, {"COLOR_1", attributes["NORMAL"]}}));
    }
    builder.document["skins"] = json(R"([{"joints": [0]}])");
    const Findings warnings = check(builder.glb()).warnings;
    ASSERT_THAT(codes(warnings), ElementsAre("attribute_ignored"));
    for (const std::string_view kind : {"UV sets", "colour sets", "skins"})
        EXPECT_THAT(warnings[0].message, HasSubstr(kind));
}

TEST(Metadata, PassesTheGateInSilence) {
    GlbBuilder builder;
    builder.add(cube_at(0), "Cube", builder.add_material("Paint", 1));
    builder.document["extensions"] = json(R"({"KHR_xmp_json_ld": {"packets": [{"extensions": {"dc:x": 1}}]}})");
    builder.document["materials"].at(0)["extensions"] = json(R"({"KHR_xmp_json_ld": {"packet": 0}})");
    EXPECT_EQ(to_json(check(builder.glb())), to_json(Verdict()));
}

TEST(Advice, AManifestsWarningsKeepTheirFixes) {
    const Json manifest = json(converted(glb_of(box(Vec3(0), {10000, 100, 100}))).manifest);
    EXPECT_EQ(manifest["warnings"].at(0).at("fixes").at(0).at("option"), "size");
}

TEST(Advice, ARigMapsSyntaxErrorGivesItsLine) {
    Options options;
    const Option& rig_map = *std::ranges::find(option_table(), "rigMap", &Option::key);
    EXPECT_THAT(set_option(rig_map, "{\n\"a\": \"b\"\n\"c\": \"d\"}", options).value(), HasSubstr("line 3"));
}

}  // namespace
}  // namespace meshsmith::testing
