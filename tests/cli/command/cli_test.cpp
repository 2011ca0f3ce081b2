#include "base/base64.hpp"
#include "base/hash.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

class Cli : public ::testing::Test {
protected:
    Scratch scratch;
    std::string good = scratch.write("good model.dat", glb_of(lopsided_tetrahedron()));
    std::string bad = scratch.write("bad.glb", bytes_of("not a model"));
    std::string out = scratch.path("out");
};

TEST_F(Cli, TheExampleIsWhatItsScriptWritesAndConvertsCleanly) {
    const std::string example = source_path("examples/gatehouse.glb");
    ASSERT_EQ(run_program({"python", source_path("examples/make_gatehouse.py"), scratch.path("made.glb")}).status, 0);
    EXPECT_TRUE(read_bytes(scratch.path("made.glb")) == read_bytes(example));

    const Exit exit = run_meshsmith({"convert", example, "-o", out});
    EXPECT_EQ(exit.status, 0);
    EXPECT_EQ(exit.err, "");
    EXPECT_THAT(exit.out, HasSubstr("lowest"));
    EXPECT_THAT(exit.out, HasSubstr("land impact"));
    EXPECT_THAT(exit.out, Not(HasSubstr("warning")));
}

TEST_F(Cli, JsonIsTheManifestAndDescribesTheFiles) {
    const Exit exit = run_meshsmith({"convert", good, "-o", out + "/deep/", "--json", "--skip-textures", "--collision",
                                     "box", "--size", "2", "--jobs", "1"});
    ASSERT_EQ(exit.status, 0);
    EXPECT_EQ(exit.out, text_of(read_bytes(out + "/deep/manifest.json")));
    const JsonDocument manifest = parse_json(exit.out).value();
    const JsonView part = manifest.root["parts"].items().at(0);
    const Bytes mesh = read_bytes(concat(out, "/deep/", part["file"].text().value()));
    EXPECT_EQ(part["id"].text(), derived_id("sl-mesh", mesh));
    EXPECT_EQ(part["lods"]["high"]["bytes"].whole_number(), decoded(mesh).level_bytes[high]);
    EXPECT_EQ(manifest.root["source"]["sha256"].text(), sha256(read_bytes(good)));
    EXPECT_EQ(manifest.root["referenceExtent"].copy().compact(), "[4.0,1.0,2.0]");
    EXPECT_EQ(manifest.root["scale"].copy().compact(), "[2.0,0.5,1.0]");
    EXPECT_EQ(manifest.root["collision"]["policy"].text(), "box");
}

/// As a browser finds it: up to the first `<`, if no name can end the element or open a comment.
JsonDocument report_in(const std::string& folder) {
    constexpr std::string_view opening = R"(id="report">)";
    const std::string page(text_of(read_bytes(folder + "/report.html")));
    const std::size_t start = page.find(opening) + opening.size();
    return parse_json(page.substr(start, page.find('<', start) - start)).value();
}

TEST_F(Cli, AReportHoldsTheSourceAndEveryRenditionWhateverTheName) {
    const std::string source = scratch.write("<!--<script>.glb", read_bytes(good));
    const Exit exit = run_meshsmith({"convert", source, "-o", out, "--report"});
    EXPECT_THAT(exit.out, HasSubstr(out + "/report.html"));
    const JsonDocument report = report_in(out);
    EXPECT_EQ(report.root["name"].text(), "<!--<script>.glb");
    EXPECT_EQ(decode_base64(report.root["source"].text().value()), read_bytes(good));
    EXPECT_EQ(report.root["manifest"].copy().pretty(), text_of(read_bytes(out + "/manifest.json")));
    EXPECT_EQ(report.root["skeleton"].items().at(0)["name"].text(), "mPelvis");
    EXPECT_EQ(report.root["files"].members().size(), scratch.list("out").size() - 2);
    for (const auto& [name, content] : report.root["files"].members())
        EXPECT_EQ(decode_base64(content.text().value()), read_bytes(concat(out, "/", name)));
}

TEST_F(Cli, AReportIsOfAnImportedModelOrAViewersMeshButNotOfAMaterial) {
    ASSERT_EQ(run_meshsmith({"convert", good, "-o", out, "--report", "--unit", "cm"}).status, 0);
    const JsonDocument report = report_in(out);
    EXPECT_EQ(decode_base64(report.root["source"].text().value()), read_bytes(out + "/imported.glb"));
    EXPECT_FALSE(report.root["files"]["imported.glb"].exists());

    const Exit exit = run_meshsmith(
        {"convert", out + "/part-0.llmesh", out + "/material-0.llmat", "-o", scratch.path("back"), "--report"});
    EXPECT_EQ(exit.status, 0);
    EXPECT_TRUE(report_in(scratch.path("back/part-0")).root["files"]["model.glb"].exists());
    EXPECT_THAT(exit.err, HasSubstr("has no report"));
    EXPECT_THAT(scratch.list("back/material-0"), ElementsAre("manifest.json", "material.gltf"));
}

TEST_F(Cli, AReportIsReplacedOrRemovedOnlyWhileItIsMeshsmithsOwn) {
    ASSERT_EQ(run_meshsmith({"convert", good, "-o", out, "--report"}).status, 0);
    ASSERT_EQ(run_meshsmith({"convert", good, "-o", out, "--report", "--size", "2"}).status, 0);
    EXPECT_EQ(report_in(out).root["manifest"]["options"]["size"].number(), 2);
    Bytes edited = read_bytes(out + "/report.html");
    edited.front() = ' ';
    ASSERT_EQ(run_meshsmith({"convert", good, "-o", out}).status, 0);
    EXPECT_FALSE(std::ranges::contains(scratch.list("out"), "report.html"));

    scratch.write("out/report.html", edited);
    EXPECT_EQ(run_meshsmith({"convert", good, "-o", out, "--report"}).status, 2);
    EXPECT_EQ(run_meshsmith({"convert", good, "-o", out}).status, 0);
    EXPECT_TRUE(read_bytes(out + "/report.html") == edited);
}

TEST_F(Cli, ARefusalLeavesNothingBehind) {
    const Exit exit = run_meshsmith({"convert", bad, "-o", out, "--json"});
    EXPECT_EQ(exit.status, 1);
    const JsonDocument verdict = parse_json(exit.out).value();
    EXPECT_EQ(verdict.root["refusals"].items().at(0)["code"].text(), "unknown_format");
    EXPECT_THAT(scratch.list(), ElementsAre("bad.glb", "good model.dat"));
}

TEST_F(Cli, AFailedWriteLeavesNothingBehind) {
    const Exit exit = run_program({"sh", "-c", R"(ulimit -f 1; exec "$0" convert "$1" -o "$2")", program_path(),
                                   source_path("examples/gatehouse.glb"), out});
    EXPECT_EQ(exit.status, 3);
    EXPECT_THAT(scratch.list(), ElementsAre("bad.glb", "good model.dat"));
}

TEST_F(Cli, ABatchGoesOnPastABadFile) {
    const std::string twin = scratch.write("other/Good Model.glb", read_bytes(good));
    const Exit exit = run_meshsmith({"convert", good, bad, twin, "-o", out, "--json"});
    EXPECT_EQ(exit.status, 1);
    EXPECT_THAT(scratch.list("out"),
                ::testing::IsSupersetOf({"good model/manifest.json", "Good Model-2/manifest.json"}));
    EXPECT_THAT(scratch.list("out"), Not(Contains("bad")));
    const JsonDocument report = parse_json(exit.out).value();
    EXPECT_EQ(report.root["results"].items().at(1)["status"].whole_number(), 1);
    EXPECT_EQ(report.root["results"].items().at(2)["file"].text(), twin);
}

TEST_F(Cli, ItsOwnOutputIsReplacedAndOtherFilesAreLeftAlone) {
    GlbBuilder many;
    for (int i = 0; i < 9; ++i) many.add(lopsided_tetrahedron(), "", many.add_material("", i / 10.0));
    scratch.write("out/notes.txt", bytes_of("mine"));
    ASSERT_EQ(run_meshsmith({"convert", scratch.write("many.glb", many.glb()), "-o", out}).status, 0);
    EXPECT_THAT(scratch.list("out"), Contains("part-1.llmesh"));
    ASSERT_EQ(run_meshsmith({"convert", good, "-o", out}).status, 0);
    EXPECT_THAT(scratch.list("out"), Not(Contains("part-1.llmesh")));
    EXPECT_THAT(scratch.list("out"), Contains("notes.txt"));
}

TEST_F(Cli, ItNeverReplacesAChangedFileAStrangersOrItsInput) {
    ASSERT_EQ(run_meshsmith({"convert", good, "-o", out}).status, 0);
    EXPECT_EQ(run_meshsmith({"convert", out + "/part-0.llmesh", "-o", out}).status, 2);
    for (const std::string_view name : {"out/part-0.llmesh", "out/manifest.json"}) {
        const std::string file = scratch.write(name, bytes_of("{}"));
        const Exit exit = run_meshsmith({"convert", good, "-o", out});
        EXPECT_EQ(exit.status, 2);
        EXPECT_THAT(exit.err, HasSubstr("Will not replace"));
        EXPECT_EQ(text_of(read_bytes(file)), "{}");
    }
}

TEST_F(Cli, CheckReadsBackThePrintedPolicy) {
    std::string policy = run_meshsmith({"policy"}).out;
    EXPECT_EQ(run_meshsmith({"check", good, "--policy", scratch.write("policy.json", bytes_of(policy))}).status, 0);
    policy.replace(policy.find("1000000"), 7, "3");
    const Exit exit = run_meshsmith({"check", good, "--policy", scratch.write("policy.json", bytes_of(policy))});
    EXPECT_EQ(exit.status, 1);
    EXPECT_THAT(exit.out, HasSubstr("4 triangles; the limit is 3"));
}

TEST_F(Cli, WrongUsageIsStatusTwoOnStandardError) {
    const std::vector<std::vector<std::string>> mistakes{{},
                                                         {"polish"},
                                                         {"convert", good},
                                                         {"check", good, good},
                                                         {"check", scratch.path("absent.glb")},
                                                         {"check", scratch.path()},
                                                         {"check", good, "--policy", bad},
                                                         {"convert", good, "-o", out, "--collision", "sphere"},
                                                         {"convert", good, "-o", out, "--lod-pixels", "0"},
                                                         {"convert", good, "-o", bad}};
    for (const std::vector<std::string>& words : mistakes) {
        const Exit exit = run_meshsmith(words);
        EXPECT_EQ(exit.status, 2) << listed(words);
        EXPECT_EQ(exit.out, "");
        EXPECT_NE(exit.err, "");
    }
}

TEST_F(Cli, InspectDescribesBothFormatsAndKeepsNamesAsText) {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron(), "Evil\x1b[2J");
    const Exit glb = run_meshsmith({"inspect", scratch.write("named.glb", builder.glb())});
    EXPECT_THAT(glb.out, HasSubstr("triangles: 4"));
    EXPECT_THAT(glb.out, HasSubstr("Evil?[2J"));

    ASSERT_EQ(run_meshsmith({"convert", good, "-o", out}).status, 0);
    const JsonDocument mesh = parse_json(run_meshsmith({"inspect", out + "/part-0.llmesh", "--json"}).out).value();
    EXPECT_EQ(mesh.root["format"].text(), "sl-mesh");
    EXPECT_EQ(mesh.root["lods"]["lowest"]["triangles"].whole_number(), 4);
}

}  // namespace
}  // namespace meshsmith::testing
