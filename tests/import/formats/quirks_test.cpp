// Files that are wrong, or odd, in ways that could pass unseen.
#include <filesystem>

#include "import/formats/model_files.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "support/pictures.hpp"

namespace meshsmith::testing {
namespace {

struct ImportQuirks : ::testing::Test {
    Scratch scratch;

    Import with_library(std::string_view mtl, std::string_view used = "wood") {
        std::filesystem::remove(scratch.path("m.mtl"));
        scratch.write("m.mtl", bytes_of(mtl));
        const std::string obj =
            concat("mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 1\nvt 0 0\nusemtl ", used, "\nf 1/1 2/1 3/1\n");
        return run_import(scratch.write("m.obj", bytes_of(obj)));
    }
};

TEST_F(ImportQuirks, ASurveysCoordinatesKeepTheirDetail) {
    // Floats step by 0.25 at four million.
    const Import obj = run_import(
        scratch.write("far.obj", bytes_of("v 500000 0 4000000\nv 500002 0 4000000\nv 500000 1 4000000.1\nf 1 2 3\n")));
    EXPECT_NEAR(obj.report.root["size"].items().at(2).number().value(), 0.1, 1e-5);
    EXPECT_THAT(obj.codes(), ElementsAre("file_repaired"));

    const Import stl = run_import(scratch.write(
        "far.stl", bytes_of("solid\nvertex 0 0 4000000\nvertex 2 0 4000000\nvertex 0 1 4000000.1\nendsolid\n")));
    EXPECT_THAT(stl.text(), HasSubstr("far from the origin"));
    EXPECT_NEAR(stl.report.root["size"].items().at(2).number().value(), 0.1, 1e-5);
}

TEST_F(ImportQuirks, ALibrarysColoursAreReadAsTheyWereMeant) {
    // Half, in sRGB, is 0.214.
    EXPECT_LT(glm::distance(Vec3(colour_of(with_library("newmtl wood\nKd 0.5\n"))), Vec3(0.214F)), 0.002);
    EXPECT_LT(glm::distance(Vec3(colour_of(with_library("newmtl wood\nKd 255 127.5 0\n"))), Vec3(1, 0.214F, 0)), 0.002);
    EXPECT_LT(glm::distance(Vec3(colour_of(with_library("newmtl Wood\nKd 0 1 0\n"))), Vec3(0, 1, 0)), 0.002);
}

TEST_F(ImportQuirks, AFaultInTheLibraryIsAWarningThatNamesIt) {
    for (const auto& [mtl, named] :
         {std::pair{"", "wood"}, {"newmtl metal\nKd 1 0 0\n", "wood"}, {"newmtl wood\nKd spectral x.rfl\n", "x.rfl"}}) {
        const Import result = with_library(mtl);
        EXPECT_THAT(result.codes(), ElementsAre("material_approximated")) << result.text();
        EXPECT_THAT(result.text(), HasSubstr(named));
    }
}

TEST_F(ImportQuirks, ANamesakeFromAnotherFolderIsNotTaken) {
    std::filesystem::create_directory(scratch.path("metal"));
    scratch.write("metal/diffuse.png", image::encode_png(filled_picture({4, 4}, {90, 60, 30, 255})));
    EXPECT_THAT(with_library("newmtl wood\nmap_Kd C:\\old\\Metal\\diffuse.png # stale\n").codes(), IsEmpty());
    EXPECT_THAT(with_library("newmtl wood\nmap_Kd wood/diffuse.png\n").codes(), ElementsAre("texture_missing"));
}

TEST_F(ImportQuirks, AProgramInAModelsNameDeclaresNoUnit) {
    for (const char* comment : {"# Blender v2.93 OBJ File: 'tinkercad.blend'\n", "# freecad_bracket\n"})
        EXPECT_EQ(imported("a.obj", concat(comment, obj_shape)).report.root["size"].items().at(1).number(), 2);
}

TEST_F(ImportQuirks, NamesakesOfOneSizeAreTwoModels) {
    scratch.write("kit/left/part.obj", bytes_of(obj_shape));
    scratch.write("kit/right/part.obj", bytes_of(obj_shape));
    scratch.write("kit/exported.iar", bytes_of("Anything"));
    EXPECT_THAT(run_import(scratch.path("kit")).text(), HasSubstr("2 models"));
}

TEST_F(ImportQuirks, PaddingAndTrailingSpacesDoNoHarm) {
    Bytes stl(80);
    append_little(stl, std::uint32_t{1});
    append_little(stl, std::array{Vec3(0), Vec3(0), Vec3(1, 0, 0), Vec3(0, 2, 4)});
    stl.resize(512);
    EXPECT_FALSE(imported("a.stl", text_of(stl)).glb.empty());
    const Import ply = imported("a.ply",
                                "ply \nformat ascii 1.0 \nelement vertex 3\nproperty float x\nproperty float y\n"
                                "property float z\nelement face 1\nproperty list uchar int vertex_indices\n"
                                "end_header \n0 0 0 \n1 0 0\n0 2 4\n3 0 1 2\n");
    EXPECT_FALSE(ply.glb.empty()) << ply.text();
}

TEST_F(ImportQuirks, AFaultInTextIsPlacedByItsLine) {
    EXPECT_THAT(imported("a.obj", concat(obj_shape, "f 1 2 9\nf 1 2 3\n")).text(), HasSubstr("line 9 uses vertex 9"));
    EXPECT_THAT(imported("a.ply",
                         "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                         "property float z\nelement face 1\nproperty list uchar int vertex_indices\n"
                         "end_header\n0 0 0\n1 x 0\n0 2 4\n3 0 1 2\n")
                    .text(),
                HasSubstr("line 11"));
}

TEST_F(ImportQuirks, AnStlWithoutItsCountIsCountedByItsLength) {
    Bytes stl(84);
    for (const float number : {0.F, 0.F, 0.F, 0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0.F, 2.F, 1.F}) append_little(stl, number);
    stl.resize(134);
    EXPECT_EQ(run_import(scratch.write("streamed.stl", stl)).report.root["triangles"].whole_number(), 1);
}

TEST_F(ImportQuirks, ADaesFacesStayApartWithoutMaterials) {
    const Import result = run_import(scratch.write("faces.dae", bytes_of(R"(<COLLADA><library_geometries>
        <geometry id="g"><mesh><source id="p"><float_array id="a" count="12">0 0 0 1 0 0 0 1 0 1 1 1</float_array>
        <technique_common><accessor source="#a" count="4" stride="3"/></technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <triangles count="1" material="top"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
        <triangles count="1" material="side"><input semantic="VERTEX" source="#v" offset="0"/><p>2 1 3</p></triangles>
        </mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
        <node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes></COLLADA>)")));

    ASSERT_EQ(result.status, 0) << result.text();
    const std::vector<LinksetFace> faces = converted(result.glb).linkset.parts.at(0).faces;
    ASSERT_EQ(faces.size(), 2);
    EXPECT_EQ(faces[0].name, "top");
    EXPECT_EQ(faces[1].name, "side");
}

TEST_F(ImportQuirks, WhatADaeTakesFromAnotherFileIsNamed) {
    const Import result = run_import(scratch.write("car.dae", bytes_of(R"(<COLLADA version="1.4.1">
        <library_visual_scenes><visual_scene id="s"><node><instance_node url="parts.dae#wheel"/></node></visual_scene>
        </library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)")));
    EXPECT_THAT(result.codes(), Contains("content_dropped"));
    EXPECT_THAT(result.text(), HasSubstr("parts.dae#wheel"));
}

}  // namespace
}  // namespace meshsmith::testing
