#include "base/hash.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/prim/fixtures.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

class PrimCommand : public ::testing::Test {
protected:
    Scratch scratch;
    std::string out = scratch.path("out");

    Exit run(std::string_view json) {
        return run_meshsmith({"prim", scratch.write("shape.json", bytes_of(json)), "-o", out, "--json"});
    }

    std::string refusal_of(std::string_view json) {
        const Exit exit = run(json);
        EXPECT_EQ(exit.status, 1);
        return std::string(parse_json(exit.out).value().root["refusals"].items().at(0)["code"].text().value());
    }
};

TEST_F(PrimCommand, TheExampleConvertsCleanly) {
    const Exit exit = run_meshsmith({"prim", source_path("examples/arch.json"), "-o", out});
    EXPECT_EQ(exit.status, 0);
    EXPECT_EQ(exit.err, "");
    EXPECT_THAT(exit.out, HasSubstr("6 faces, 1 x 4 x 7 m"));
    EXPECT_THAT(exit.out, Not(HasSubstr("warning")));
    EXPECT_THAT(scratch.list("out"), ElementsAre("collision.glb", "manifest.json", "model.glb"));
}

TEST_F(PrimCommand, TheModelIsInMetresAndTheManifestPlacesItsCollision) {
    // The lower half of a prism, whose point is forward: lopsided on two axes, with three different sides.
    const Exit exit = run(R"({"profile_curve": 3, "path_end": 25000, "scale_x": 2, "scale_y": 3, "scale_z": 4})");
    ASSERT_EQ(exit.status, 0);
    EXPECT_EQ(exit.out, text_of(read_bytes(out + "/manifest.json")));
    const JsonDocument manifest = parse_json(exit.out).value();
    EXPECT_EQ(manifest.root["source"]["format"].text(), "prim");
    EXPECT_EQ(manifest.root["referenceExtent"].copy().compact(), "[2.0,3.0,4.0]");
    EXPECT_EQ(manifest.root["referenceCenter"].copy().compact(), "[0.0,0.0,0.0]");
    EXPECT_EQ(manifest.root["collision"]["static"].text(), "trimesh");
    EXPECT_EQ(manifest.root["collision"]["dynamic"].text(), "hull");

    const Surface model = drawn(converted(read_bytes(out + "/model.glb")));
    EXPECT_TRUE(has_bounds(model, {-0.5, -1.299, -2}, {1, 1.299, 0}));
    EXPECT_GT(signed_volume(model), 0);
    EXPECT_GT(worst_normal_agreement(model), 0.999);  // Normals that were not rescaled would lean.

    const Bytes glb = read_bytes(out + "/collision.glb");
    EXPECT_EQ(manifest.root["collision"]["id"].text(), derived_id("collision", glb));
    const CollisionSource source = read_collision(glb).value();
    EXPECT_TRUE(has_bounds({.positions = source.convex.hulls.at(0), .triangles = {{0, 1, 2}, {3, 4, 5}}},
                           {-0.25, -0.433, -0.5}, {0.5, 0.433, 0}));
}

TEST_F(PrimCommand, FacesKeepTheirNumbersWhenOneHasNoArea) {
    ASSERT_EQ(run(R"({"profile_curve": 0, "path_scale_x": 200, "path_scale_y": 200})").status, 0);
    const std::string glb(text_of(read_bytes(out + "/model.glb")));
    EXPECT_THAT(glb, Not(HasSubstr(R"("face":0)")));
    EXPECT_THAT(glb, HasSubstr(R"("face":1)"));
    EXPECT_THAT(glb, HasSubstr(R"("face":2)"));
}

TEST_F(PrimCommand, ASculptMapIsFoundBesideTheDescription) {
    const std::string_view json = R"({"sculpt_type": 3, "sculpt_map": "map.png"})";
    EXPECT_EQ(refusal_of(json), "invalid_prim");
    const Bytes map = image::encode_png(
        sculpt_map({16, 16}, [](double column, double row) { return DVec3(column / 30, -row / 30, 0); }));
    scratch.write("map.png", map);
    const Exit exit = run(json);
    ASSERT_EQ(exit.status, 0);
    EXPECT_EQ(parse_json(exit.out).value().root["sculptMap"]["sha256"].text(), sha256(map));
}

TEST_F(PrimCommand, RefusalsAndWrongUsageLeaveNothingBehind) {
    EXPECT_EQ(refusal_of("{"), "malformed_json");
    EXPECT_EQ(refusal_of(R"({"hollow": 5})"), "invalid_prim");
    EXPECT_EQ(refusal_of(R"({"path_curve": 32, "profile_curve": 5, "path_scale_x": 200, "path_scale_y": 200})"),
              "invalid_prim");
    EXPECT_EQ(run_meshsmith({"prim", scratch.path("shape.json")}).status, 2);
    EXPECT_EQ(run_meshsmith({"prim", scratch.path("absent.json"), "-o", out}).status, 2);
    EXPECT_THAT(scratch.list(), ElementsAre("shape.json"));
}

TEST_F(PrimCommand, AnAdjustmentIsReportedOnce) {
    const JsonDocument manifest = parse_json(run(R"({"profile_hollow": 50000})").out).value();
    ASSERT_EQ(manifest.root["warnings"].items().size(), 1);
    EXPECT_EQ(manifest.root["warnings"].items()[0]["where"].text(), "/profile_hollow");
}

TEST(PrimOracle, EveryFileIsValidGltf) {
    std::vector<Bytes> files;
    for (const std::string_view json :
         {"{}", R"({"path_curve": 32, "profile_curve": 5})",
          R"({"path_curve": 32, "profile_curve": 5, "profile_hollow": 25000, "scale_x": 0.01, "scale_z": 256})",
          R"({"path_scale_x": 200, "profile_hollow": 30000, "profile_begin": 9000, "path_twist": 70})",
          R"({"path_curve": 32, "profile_curve": 48, "path_revolutions": 200, "path_taper_y": 100, "scale_y": 5})"})
        for (Rendition& rendition : convert_prim(bytes_of(json)).value().renditions)
            files.push_back(std::move(rendition.bytes));
    const JsonDocument reports = ask_oracle("gltf", files);
    ASSERT_EQ(reports.root.items().size(), 10);
    for (const JsonView& report : reports.root.items()) EXPECT_EQ(report.copy().compact(), "[]");
}

}  // namespace
}  // namespace meshsmith::testing
