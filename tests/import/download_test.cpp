// Zips and folders as they are downloaded, and formats that are not read.

#include <filesystem>

#include "import/fixtures.hpp"
#include "import/zips.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "support/pictures.hpp"

namespace meshsmith::testing {
namespace {

/// A triangle of this width, which tells which file was read.
std::string triangle_obj(int width, std::string_view library = "") {
    return concat(library.empty() ? "" : concat("mtllib ", library, "\nusemtl Oak\n"), "v 0 0 0\nv ", width,
                  " 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n");
}

std::string triangle_stl(int width) {
    return concat("solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex ", width,
                  " 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n");
}

struct Downloads : ::testing::Test {
    Scratch scratch;
    std::string png{text_of(image::encode_png(chart()))};

    Import import_zip(const std::vector<ZipFile>& files, const std::vector<std::string>& options = {}) const {
        return run_import(scratch.write("download.zip", bytes_of(zip_of(files))), options);
    }

    static std::string chosen(const Import& result) {
        return std::string(result.report.root["model"].text().value_or(result.text()));
    }
};

TEST_F(Downloads, AModelInAZipInAZipFindsTheTexturesOfTheOuterOne) {
    const std::string inner =
        zip_of({{"Stühle/chair.obj", triangle_obj(2, "chair.mtl"), {.is_utf8 = true}},
                {"Stühle/chair.mtl", "newmtl Oak\nmap_Kd C:\\art\\ДУБ.png\n", {.is_utf8 = true}}});
    const Import result = import_zip({{"source/chair.zip", inner},
                                      {"textures/дуб.png", png, {.is_utf8 = true}},
                                      {"__MACOSX/source/table.obj", "junk"},
                                      {"._bed.obj", "junk"}});
    EXPECT_EQ(chosen(result), "source/chair.zip/Stühle/chair.obj");
    EXPECT_EQ(result.report.root["images"].whole_number(), 1);
    EXPECT_THAT(scratch.list(), ElementsAre("download.zip"));
}

TEST_F(Downloads, NamesInShiftJisMayHoldABackslash) {
    // The second byte of this letter is 0x5C.
    const std::string name = "\x95\x5c.png";
    const Import result = import_zip({{"m\\a.obj", triangle_obj(2, "a.mtl")},
                                      {"m\\a.mtl", concat("newmtl Oak\nmap_Kd tex\\", name, "\n")},
                                      {"m/tex/" + name, png}});
    EXPECT_EQ(result.report.root["images"].whole_number(), 1) << result.text();
}

TEST_F(Downloads, OfOneModelTheBestFormatIsTakenAndSideFilesAreItsLevels) {
    const Import result = import_zip({{"STL/Chair_stl.stl", triangle_stl(3)},
                                      {"OBJ/chair.obj", triangle_obj(2)},
                                      {"OBJ/chair_LOD1.obj", triangle_obj(2)},
                                      {"OBJ/chair_PHYS.obj", triangle_obj(2)},
                                      {"chair.blend", "BLENDER"}});
    EXPECT_EQ(chosen(result), "OBJ/chair.obj");
    EXPECT_EQ(result.report.root["collisionProxies"].whole_number(), 1);
    EXPECT_EQ(chosen(import_zip({{"a_collision.obj", triangle_obj(2)}, {"a_visual.stl", triangle_stl(2)}})),
              "a_visual.stl");
}

TEST_F(Downloads, SeveralModelsAreListedAndObjectPicksOne) {
    const std::vector<ZipFile> pack{{"pack/chair.obj", triangle_obj(2)}, {"pack/table.stl", triangle_stl(3)}};
    const Import unsure = import_zip(pack);
    EXPECT_THAT(unsure.codes("refusals"), ElementsAre("object_not_found"));
    EXPECT_EQ(unsure.report.root["refusals"].items().at(0)["details"].copy(),
              Json::array({"pack/chair.obj", "pack/table.stl"}));
    for (const char* name : {"Table", "table.stl", "pack/table.stl"})
        EXPECT_EQ(chosen(import_zip(pack, {"--object", name})), "pack/table.stl");
    EXPECT_EQ(import_zip(pack, {"--object", "bed"}).status, 1);
}

TEST_F(Downloads, LinksAndPathsThatLeadOutAreNeverRead) {
    scratch.write("secret.png", bytes_of(png));
    const std::string library = "newmtl Oak\nmap_Kd ../secret.png\n";
    const Import zipped = import_zip({{"a.obj", triangle_obj(2, "a.mtl")},
                                      {"a.mtl", library},
                                      {"../b.obj", triangle_obj(3)},
                                      {"/c.obj", triangle_obj(4)},
                                      {"d.obj", "a.obj", {.is_link = true}}});
    EXPECT_EQ(chosen(zipped), "a.obj");
    EXPECT_THAT(zipped.codes(), Contains("texture_missing"));

    scratch.write("folder/a.obj", bytes_of(triangle_obj(2, "a.mtl")));
    scratch.write("folder/a.mtl", bytes_of(library));
    std::filesystem::create_symlink("../secret.png", scratch.path("folder/secret.png"));
    EXPECT_THAT(run_import(scratch.path("folder")).codes(), Contains("texture_missing"));
}

TEST_F(Downloads, AFolderConvertsAgainWithItsOutputInside) {
    scratch.write("chair/any/where/chair.obj", bytes_of(triangle_obj(2)));
    for (int run = 0; run < 2; ++run) {
        const Exit exit = run_meshsmith({"convert", scratch.path("chair/"), "-o", scratch.path("chair/out")});
        EXPECT_EQ(exit.status, 0) << exit.out << exit.err;
        EXPECT_THAT(exit.out, HasSubstr("took any/where/chair.obj"));
    }
}

TEST_F(Downloads, DamageAndEndlessNestingAreRefused) {
    std::string zip = zip_of({{"a.obj", triangle_obj(2)}});
    std::string changed = zip;
    changed.replace(changed.find("v 2"), 3, "v 7");
    for (const std::string& damaged : {changed, zip.substr(0, zip.size() - 30)})
        EXPECT_THAT(run_import(scratch.write("a.zip", bytes_of(damaged))).codes("refusals"),
                    ElementsAre("malformed_archive"));
    for (int depth = 0; depth < 3; ++depth) zip = zip_of({{"a.zip", zip}});
    EXPECT_THAT(import_zip({{"a.zip", zip}}).codes("refusals"), ElementsAre("archive_too_large"));
}

TEST_F(Downloads, AFormatThatIsNotReadIsNamedAloneOrInAZip) {
    scratch.write("packed", bytes_of("BLENDER-v300"));
    ASSERT_EQ(run_program({"gzip", scratch.path("packed")}).status, 0);
    const std::vector<std::array<std::string, 3>> cases{
        {"a", "BLENDER-v405", "Blender"},
        {"b", "\x28\xb5\x2f\xfd", "Blender"},
        {"c", std::string(text_of(read_bytes(scratch.path("packed.gz")))), "Blender"},
        {"d.usdz", zip_of({{"a.usdc", "PXR-USDC"}}), "USD"},
        {"e.3mf", zip_of({{"3D/3dmodel.model", "<"}}), "3MF"},
        {"f.zip", zip_of({{"source/a.MAX", "?"}}), "3ds Max"},
        {"g.xyz", "1 2 3\n", "point cloud"}};
    for (const auto& [name, content, words] : cases) {
        const Exit exit = run_meshsmith({"convert", scratch.write(name, bytes_of(content)), "-o", scratch.path("out")});
        EXPECT_EQ(exit.status, 1) << name;
        EXPECT_THAT(exit.out, HasSubstr(words));
        EXPECT_THAT(exit.out, Not(HasSubstr("meshsmith import")));
    }
}

}  // namespace
}  // namespace meshsmith::testing
