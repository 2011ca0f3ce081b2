#include "base/findings.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "support/image_files.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

using namespace std::string_view_literals;

/// Accessors 0 to 3 are its positions, normals, UVs and indices.
GlbBuilder chair() {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron(), "Chair");
    return builder;
}

std::vector<std::string> refusals_of(const GlbBuilder& builder, const Policy& policy = {}) {
    const Verdict verdict = check(builder.glb(), {}, policy);
    for (const Finding& refusal : verdict.refusals) EXPECT_NE(refusal.remedy, "") << refusal.message;
    return codes(verdict.refusals);
}

Bytes blank_png(std::uint32_t width, std::uint32_t height) {
    return png_file({.size = {width, height}, .colour_type = 0, .scanlines = Bytes((width + 1) * height)});
}

TEST(Policy, ReadsBackWhatItPrints) {
    Policy policy{.max_triangles = 5, .max_joints_per_mesh = 7, .max_bounds_error = 0.5, .extensions = {"ACME_gizmo"}};
    policy.naming.proxy_suffixes = {"_hit"};
    EXPECT_TRUE(parse_policy(to_json(policy)).value() == policy);
    EXPECT_TRUE(parse_policy(concat(R"({"mesh": )", to_json(policy), "}")).value() == policy);
    EXPECT_TRUE(parse_policy(R"({"limits": {"parts": 3}})").value() == Policy{.max_parts = 3});
}

TEST(Policy, AMistakeIsNeverTakenForTheDefault) {
    for (const std::string_view text : {R"({"limits": {"triangels": 5}})", R"({"limits": {"triangles": -1}})",
                                        R"({"limits": 4})", R"({"extensions": "all"})", "{}", "nonsense"})
        EXPECT_FALSE(parse_policy(text)) << text;
}

TEST(Policy, ItsNamingRulesDecideWhatIsDrawn) {
    Policy policy;
    policy.naming.proxy_prefixes = {"cha"};
    EXPECT_THAT(refusals_of(chair(), policy), ElementsAre("no_triangles"));
}

TEST(Gate, EveryFaultIsReportedAtOnceWithNamesAndFigures) {
    GlbBuilder builder = chair();
    builder.add_image(blank_png(16, 9000), "Poster");
    builder.document["images"].push_back(json(R"({"name": "Wood", "uri": "wood.png"})"));
    builder.document["nodes"].at(0)["extensions"]["ACME_gizmo"] = Json::object();
    builder.document["nodes"].at(0)["skin"] = 0;
    builder.document["skins"] = json(R"([{"name": "Armature", "joints": [7]}])");
    builder.document["accessors"].at(0)["max"] = json("[2, 4, 6]");
    const Verdict verdict = check(builder.glb());

    ASSERT_THAT(codes(verdict.refusals), ElementsAre("external_uri", "extension_not_allowed", "image_too_large",
                                                     "invalid_skin", "outside_declared_bounds"));
    EXPECT_EQ(verdict.refusals[0].where, "\"Wood\" (/images/1/uri)");
    EXPECT_EQ(verdict.refusals[1].found, Figure("ACME_gizmo"));
    EXPECT_EQ(verdict.refusals[2].where, "\"Poster\" (/images/0)");
    EXPECT_EQ(verdict.refusals[2].found, Figure(9000.0));
    EXPECT_EQ(verdict.refusals[2].limit, Figure(8192.0));
    EXPECT_THAT(verdict.refusals[3].where, HasSubstr("Armature"));
    EXPECT_EQ(verdict.refusals[4].found, Figure(1.0));
    EXPECT_FALSE(convert(builder.glb()));
}

TEST(Gate, EachLimitAdmitsItsFigureAndNoMore) {
    GlbBuilder builder = chair();
    builder.add(box({0, 0, 0}, {1, 1, 2}), "Chair_LOD0");
    for (int i = 0; i < 9; ++i) builder.add(lopsided_tetrahedron(), "Leg", builder.add_material("", i / 10.0));
    builder.add_node(Json::object({{"children", Json::array({builder.add_node(Json::object(), false)})}}));
    builder.add_image(blank_png(64, 32));
    builder.document["nodes"].at(0)["name"] = "Chair_LOD1";

    const std::vector<std::tuple<std::uint64_t Policy::*, std::size_t, std::string>> cases{
        {&Policy::max_file_bytes, builder.glb().size(), "file_too_large"},
        {&Policy::max_json_bytes, gltf::split_glb(builder.glb())->json.size(), "json_too_large"},
        {&Policy::max_json_depth, 6, "nesting_too_deep"},
        {&Policy::max_list_length, 45, "json_too_large"},
        {&Policy::max_nodes, 13, "too_many_nodes"},
        {&Policy::max_node_depth, 2, "nesting_too_deep"},
        {&Policy::max_primitives, 11, "too_many_primitives"},
        {&Policy::max_triangles, 52, "too_many_triangles"},
        {&Policy::max_medium_triangles, 4, "too_many_triangles"},
        {&Policy::max_materials, 9, "too_many_materials"},
        {&Policy::max_images, 1, "too_many_images"},
        {&Policy::max_image_side, 64, "image_too_large"},
        {&Policy::max_parts, 2, "too_many_parts"}};
    for (const auto& [limit, figure, code] : cases) {
        Policy policy;
        policy.*limit = figure;
        EXPECT_THAT(refusals_of(builder, policy), IsEmpty()) << code;
        policy.*limit = figure - 1;
        EXPECT_THAT(refusals_of(builder, policy), ElementsAre(code));
    }
}

TEST(Gate, AnExtensionCountsWhetherDeclaredOrUsedButNotInExtras) {
    GlbBuilder builder = chair();
    builder.document["extras"] = json(R"({"extensions": {"ACME_note": {}}})");
    builder.document["materials"] = json(R"([{"extensions": {"KHR_materials_pbrSpecularGlossiness": {}}}])");
    EXPECT_THAT(refusals_of(builder), IsEmpty());
    builder.document["extensionsUsed"] = json(R"(["KHR_materials_invented"])");
    EXPECT_THAT(refusals_of(builder), ElementsAre("extension_not_allowed"));
}

TEST(Gate, DracoIsBlamedAndNothingElse) {
    GlbBuilder builder = chair();
    builder.document["accessors"].at(0).erase("bufferView");
    builder.document["meshes"].at(0)["primitives"].at(0)["extensions"]["KHR_draco_mesh_compression"] = Json::object();
    EXPECT_THAT(refusals_of(builder), ElementsAre("draco_compression"));
}

TEST(Gate, ImagesAreToldByTheirBytes) {
    const std::vector<std::pair<std::string_view, std::string>> cases{
        {"\xabKTX 20\xbb\r\n"sv, "unsupported_image"},
        {"\x89PNG\r\n\x1a\n\0\0"sv, "malformed_image"},
        // A progressive JPEG 8193 wide, after a comment that holds a smaller frame header.
        {"\xff\xd8\xff\xfe\0\x0b\xff\xc0\0\x11\x08\0\1\0\1\xff\xc2\0\x07\x08\0\x10\x20\x01"sv, "image_too_large"}};
    for (const auto& [file, code] : cases) {
        GlbBuilder builder = chair();
        builder.add_image(bytes_of(file));
        EXPECT_THAT(refusals_of(builder), ElementsAre(code));
    }
}

TEST(Gate, BrokenStructureIsRefusedForItsOwnCause) {
    struct Case {
        std::string_view list;
        std::string_view key;
        std::string_view value;
        std::string code;
    };
    const std::vector<Case> cases{
        {"accessors", "byteOffset", "4", "invalid_accessor"},
        {"accessors", "byteOffset", "-4", "invalid_property"},
        {"accessors", "count", "1e15", "invalid_property"},
        {"accessors", "type", R"("VEC2")", "invalid_accessor"},
        {"accessors", "componentType", "5124", "invalid_property"},
        {"accessors", "bufferView", "99", "index_out_of_range"},
        {"accessors", "sparse",
         R"({"count": 2, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0}})",
         "invalid_accessor"},
        {"bufferViews", "byteOffset", "9007199254740992", "invalid_accessor"},
        {"bufferViews", "byteStride", "4", "invalid_accessor"},
        {"buffers", "byteLength", "100000", "malformed_glb"},
        {"nodes", "children", "[0]", "invalid_hierarchy"},
        {"nodes", "extensions", R"({"MSFT_lod": {"ids": [0]}})", "invalid_hierarchy"},
        {"nodes", "mesh", "1", "index_out_of_range"},
        {"nodes", "scale", "[1e30, 1, 1]", "non_finite_value"},
        {"nodes", "scale", "[0, 0, 0]", "no_triangles"},
        {"nodes", "rotation", "[0, 0, 1]", "invalid_property"},
        {"scenes", "nodes", "[]", "no_triangles"}};
    for (const Case& broken : cases) {
        GlbBuilder builder = chair();
        builder.document[broken.list].at(0)[broken.key] = json(broken.value);
        EXPECT_THAT(refusals_of(builder), ElementsAre(broken.code)) << broken.key << " " << broken.value;
    }
}

TEST(Gate, IndicesAndFloatsAreCheckedBeforeUse) {
    const auto refusals_after = [](const auto& damage) {
        Surface surface = lopsided_tetrahedron();
        damage(surface);
        return codes(check(glb_of(surface)).refusals);
    };
    EXPECT_THAT(refusals_after([](Surface& s) { s.triangles[3][2] = 12; }), ElementsAre("index_out_of_range"));
    EXPECT_THAT(refusals_after([](Surface& s) { s.positions[5].y = NAN; }), ElementsAre("non_finite_value"));
    EXPECT_THAT(refusals_after([](Surface& s) { s.normals[5].z = INFINITY; }), ElementsAre("non_finite_value"));
    EXPECT_THAT(refusals_after([](Surface& s) { s.uvs[11].x = NAN; }), ElementsAre("non_finite_value"));
}

TEST(Gate, ClaimedCountsAreRefusedBeforeAnyAllocation) {
    GlbBuilder builder = chair();
    builder.document["accessors"].at(3) = json(R"({"componentType": 5125, "type": "SCALAR", "count": 4000000000})");
    EXPECT_THAT(refusals_of(builder), ElementsAre("too_many_triangles"));
}

TEST(Gate, HarmlessFlawsAreWarnings) {
    Surface surface = lopsided_tetrahedron();
    surface.normals[0] *= 3;
    surface.normals[1] = Vec3(0);
    GlbBuilder builder;
    builder.add(surface);
    builder.add_node(json(R"({"children": [0]})"));
    builder.document["accessors"].at(0)["max"] = json("[2, 4, 6.999]");
    const Conversion conversion = converted(builder.glb());
    EXPECT_THAT(codes(conversion.warnings),
                UnorderedElementsAre("scene_lists_child", "inexact_bounds", "unnormalised_normals"));
    EXPECT_EQ(conversion.levels[high].triangles, 4);
    EXPECT_GT(worst_normal_agreement(drawn(conversion)), 0.9999);
    EXPECT_TRUE(has_bounds(drawn(conversion), {3, 1, 2}, {7, 2, 4}, 1e-4F));
}

TEST(Gate, GeometryMayStandOnePercentOutsideItsBox) {
    GlbBuilder builder = chair();
    builder.document["accessors"].at(0)["max"] = json("[2, 4, 6.97]");
    const Conversion conversion = converted(builder.glb());
    EXPECT_THAT(conversion.warnings.back().message, HasSubstr("pressed into the box"));
    EXPECT_LT(bounds(drawn(conversion)).high.x, 6.97 + 0.001 * 3.97);
    builder.document["accessors"].at(0)["max"] = json("[2, 4, 6.95]");
    EXPECT_THAT(refusals_of(builder), ElementsAre("outside_declared_bounds"));
}

TEST(Gate, ABoxMuchLargerThanTheModelIsPointedOut) {
    GlbBuilder builder = chair();
    builder.document["accessors"].at(0)["max"] = json("[30, 4, 7]");
    EXPECT_THAT(codes(check(builder.glb()).warnings), ElementsAre("inexact_bounds", "loose_bounds"));
}

TEST(Gate, OtherFilesAreNamedForWhatTheyAre) {
    EXPECT_THAT(check(bytes_of(R"({"asset": {}})")).refusals.at(0).message, HasSubstr(".gltf"));
    EXPECT_THAT(check({}).refusals.at(0).message, HasSubstr("empty"));
    Bytes old = chair().glb();
    old[4] = 1;
    EXPECT_THAT(codes(check(old).refusals), ElementsAre("unsupported_version"));
}

TEST(Gate, EveryCodeIsDocumented) {
    const std::string page(text_of(read_bytes(source_path("docs/creators/codes.md"))));
    for (const Code code : all_codes()) EXPECT_THAT(page, HasSubstr(concat("`", to_string(code), "`")));
}

}  // namespace
}  // namespace meshsmith::testing
