#include "import/fixtures.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "support/pictures.hpp"

namespace meshsmith::testing {
namespace {

Import import_of(ByteView file, std::string_view name = "in.glb") {
    const Scratch scratch;
    return run_import(scratch.write(name, file));
}

GlbBuilder painted_quad(std::string_view more = "") {
    return textured_quad(concat(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})", more, "}"),
                         {chart()});
}

TEST(Slips, EmptySlotsAndValuesOfTheWrongFormAreMended) {
    GlbBuilder builder = painted_quad(R"(, "normalTexture": {}, "occlusionTexture": {"index": 7}, "extensions": [],
                                         "emissiveFactor": [0.5, 0.25, 0, 1], "doubleSided": 1)");
    builder.document["materials"].at(0)["pbrMetallicRoughness"].update(
        json(R"({"baseColorFactor": [1, 0.5, 0], "metallicFactor": "0.25"})"));
    builder.document["nodes"].at(0).update(
        json(R"({"translation": [1, 2], "scale": 2, "rotation": [], "children": [-1]})"));
    builder.document["samplers"].at(0)["magFilter"] = -1;
    builder.document["asset"]["version"] = 2;
    builder.document.erase("scenes");
    builder.document.erase("scene");
    EXPECT_FALSE(check(builder.glb()).accepted());

    const Import result = import_of(builder.glb());
    ASSERT_EQ(result.status, 0) << result.text();
    const ViewerMaterial material(converted(result.glb));
    EXPECT_TRUE(has_bounds(drawn(material.conversion()), {0, 1, 2}, {0, 3, 4}));
    EXPECT_EQ(material.factor("baseColorFactor"), Vec4(1, 0.5, 0, 1));
    EXPECT_EQ(Vec3(material.factor("emissiveFactor")), Vec3(0.5, 0.25, 0));
    EXPECT_EQ(material["metallicFactor"].number(), 0.25);
    EXPECT_EQ(material["doubleSided"].boolean(), true);
    EXPECT_TRUE(material["baseColorTexture"].exists());
}

TEST(Slips, NumbersAndEscapesThatJsonCannotHoldAreMended) {
    const GlbBuilder builder = painted_quad();
    const std::string extras =
        R"({"extras": {"odd": [1e999, NaN, -Infinity, -1.#IND, 123456789012345678901234567890, .5, 7],
                                              "text": "NaN in C:\Models \ud800"},)";
    const Bytes glb = gltf::join_glb(extras + builder.document.compact().substr(1), builder.binary);
    EXPECT_THAT(codes(check(glb).refusals), ElementsAre("malformed_json"));
    const Import result = import_of(glb);
    const JsonDocument mended = result.gltf();
    EXPECT_EQ(mended.root["extras"]["odd"].copy(), json("[null, null, null, null, 1.2345678901234568e29, 0.5, 7]"));
    EXPECT_EQ(mended.root["extras"]["text"].text(), "NaN in C:\\Models \xef\xbf\xbd");
    EXPECT_THAT(result.codes(), Contains("file_repaired"));
}

TEST(Slips, ASyntaxErrorIsNotGuessedAtAndGivesItsLine) {
    const Import result =
        import_of(bytes_of(std::string_view(
                      "{\"asset\": {\"version\": \"2.0\"},\n\"extras\": NaN,\n\"nodes\": [{\"scale\": [NaN, 1, 1]}]}")),
                  "in.gltf");
    EXPECT_THAT(result.codes("refusals"), ElementsAre("malformed_json"));
    EXPECT_THAT(result.text(), HasSubstr("line 3,"));
}

TEST(Vrm, MToonIsLitAndAnUnlitShaderIsNot) {
    const auto glows = [](std::string_view material_extensions, std::string_view root_extensions) {
        GlbBuilder builder =
            painted_quad(concat(R"(, "extensions": {"KHR_materials_unlit": {})", material_extensions, "}"));
        builder.document["extensions"] = json(root_extensions);
        const ViewerMaterial material(converted(import_of(builder.glb(), "in.vrm").glb));
        EXPECT_TRUE(material["emissiveTexture"].exists() || material["metallicFactor"].number() == 0);
        return material.conversion().looks.at(0).fallback.fullbright;
    };
    EXPECT_FALSE(glows("", R"({"VRM": {"materialProperties": [{"name": "Paint", "shader": "VRM/MToon"}]}})"));
    EXPECT_FALSE(glows(R"(, "VRMC_materials_mtoon": {})", R"({"VRMC_vrm": {}})"));
    EXPECT_TRUE(glows("", R"({"VRM": {"materialProperties": [{"name": "Paint", "shader": "VRM/UnlitTexture"}]}})"));
}

TEST(Vrm, OnlyVersionZeroIsTurnedRound) {
    GlbBuilder builder;
    builder.add(box({1, 2, 3}, {2, 4, 7}), "Figure");
    builder.document["extensions"] = json(R"({"VRM": {}})");
    EXPECT_TRUE(has_bounds(drawn(converted(import_of(builder.glb(), "in.vrm").glb)), {-7, -2, 2}, {-3, -1, 4}));
    builder.document["extensions"] = json(R"({"VRMC_vrm": {}})");
    EXPECT_TRUE(has_bounds(drawn(converted(import_of(builder.glb(), "in.vrm").glb)), {3, 1, 2}, {7, 2, 4}));
}

}  // namespace
}  // namespace meshsmith::testing
