// The look that each format's materials have in their own program.
#include "import/formats/model_files.hpp"
#include "mesh/formats/image/codecs.hpp"

namespace meshsmith::testing {
namespace {

struct ModelLooks : ::testing::Test {
    Scratch scratch;

    void write_image(std::string_view name, Texel texel) const {
        scratch.write(name, image::encode_png(filled_picture({4, 4}, texel)));
    }

    /// One triangle, unless `geometry` has others.
    [[nodiscard]] Import with_mtl(
        std::string_view mtl, std::string_view geometry = "v 0 0 0\nv 1 0 0\nv 0 2 1\nvt 0 0\nf 1/1 2/1 3/1\n") const {
        scratch.write("m.mtl", bytes_of(mtl));
        return run_import(scratch.write("m.obj", bytes_of(concat("mtllib m.mtl\nusemtl a\n", geometry))));
    }

    /// The tetrahedron with one material. a.png feeds the property `fed`, through a node that has no image.
    [[nodiscard]] Import with_shader(const std::map<std::string, std::string>& properties,
                                     std::string_view fed = "None", std::string_view layers = "") const {
        std::string material = fbx_model(3, "m", "", properties);
        material.replace(0, 5, "Material");
        const std::string objects =
            concat(fbx_model(2, "a", "Mesh"), material, "Texture: 4, \"Texture::\", \"\" {\n}\n",
                   "Texture: 5, \"Texture::\", \"\" {\nFileName: \"a.png\"\n}\n");
        return run_import(scratch.write(
            "m.fbx", bytes_of(fbx(objects, {"2,0", "1,2", "3,2", concat("4,3,\"", fed, "\""), "5,4,\"map\""}, 100, "",
                                  layers))));
    }
};

bool has_colour_map(const Import& result) {
    return material_of(result)["pbrMetallicRoughness"].contains("baseColorTexture");
}

TEST_F(ModelLooks, ADecimalCommaIsReadInEveryStatement) {
    const Import result = with_mtl("newmtl a\nKd 0,5 0 0\nd 0,25\n");
    EXPECT_LT(glm::distance(colour_of(result), Vec4(0.214, 0, 0, 0.25)), 0.001);
}

TEST_F(ModelLooks, AColourTintsOnlyAGreyMapAndNeverSketchUps) {
    write_image("wood.png", {120, 80, 20, 255});
    write_image("grey.png", {200, 200, 200, 255});
    EXPECT_EQ(colour_of(with_mtl("newmtl a\nKd 0.5 0.3 0.1\nmap_Kd wood.png\n")), Vec4(1));
    EXPECT_EQ(colour_of(with_mtl("newmtl a\nKd 0 1 0\nmap_Kd grey.png\n")), Vec4(0, 1, 0, 1));
    EXPECT_EQ(colour_of(with_mtl("#\n# Exported from SketchUp\nnewmtl a\nKd 0 1 0\nmap_Kd grey.png\n")), Vec4(1));
}

TEST_F(ModelLooks, AnAlphaChannelThatHoldsNoCoverageIsIgnored) {
    write_image("a.png", {120, 80, 20, 0});
    EXPECT_FALSE(material_of(with_mtl("newmtl a\nmap_Kd a.png\n")).contains("alphaMode"));
    // Game engines keep smoothness there.
    write_image("a.png", {120, 80, 20, 90});
    EXPECT_FALSE(material_of(with_shader({}, "DiffuseColor")).contains("alphaMode"));
    EXPECT_EQ(material_of(with_shader({}, "TransparentColor"))["alphaMode"], "BLEND");
}

TEST_F(ModelLooks, VertexColoursShowOnlyWhereNothingElseDoes) {
    write_image("a.png", {120, 80, 20, 255});
    const auto shows_colours = [&](std::string_view colour, std::string_view fed) {
        const std::string layer =
            concat(R"(LayerElementColor: 0 { MappingInformationType: "AllSame" Colors: *4 { a: )", colour, ",1 } }\n");
        return with_shader({}, fed, layer)
            .gltf()
            .root["meshes"]
            .items()
            .at(0)["primitives"]
            .items()
            .at(0)["attributes"]["COLOR_0"]
            .exists();
    };
    EXPECT_TRUE(shows_colours("0.2,0.1,0", "None"));
    EXPECT_FALSE(shows_colours("0.2,0.1,0", "DiffuseColor"));
    EXPECT_FALSE(shows_colours("0,0,0", "None"));
}

TEST_F(ModelLooks, EachRenderersColourMapIsFound) {
    write_image("a.png", {120, 80, 20, 255});
    for (const std::string_view fed :
         {"3dsMax|main|baseColorMap", "3dsMax|Parameters|base_color_map", "3dsMax|maps|texmap_diffuse",
          "3dsMax|CoronaMtlPb|texmapDiffuse", "3dsMax|CoronaPhysicalMtlPb|baseTexmap", "Maya|baseColor"})
        EXPECT_TRUE(has_colour_map(with_shader({}, fed))) << fed;
    EXPECT_FALSE(has_colour_map(
        with_shader({{"3dsMax|Parameters|base_color_map_on", "0"}}, "3dsMax|Parameters|base_color_map")));
}

TEST_F(ModelLooks, APropertyIsKnownByItsWholeName) {
    const Import maya =
        with_shader({{"Maya|baseColor", "1,0,0"}, {"Maya|transmissionColor", "1,1,1"}, {"Maya|transmission", "0"}});
    EXPECT_EQ(colour_of(maya), Vec4(1, 0, 0, 1));
    const Import max = with_shader(
        {{"3dsMax|main|baseColor", "1,0,0"}, {"3dsMax|main|metalness", "1"}, {"3dsMax|main|roughness", "0.25"}});
    EXPECT_EQ(material_of(max)["pbrMetallicRoughness"]["metallicFactor"], 1);
    EXPECT_EQ(material_of(max)["pbrMetallicRoughness"]["roughnessFactor"], 0.25);
}

TEST_F(ModelLooks, BlendersAlphaIsOpacityOnlyWhereItIsConnected) {
    write_image("wood # 2.png", {200, 100, 0, 128});
    const std::string mtl = "newmtl a\nmap_Kd wood # 2.png\n";
    const std::string blender = "# Blender 4.1.0 MTL File: 'None'\n";
    EXPECT_EQ(material_of(with_mtl(mtl))["alphaMode"], "BLEND");
    EXPECT_FALSE(material_of(with_mtl(blender + mtl)).contains("alphaMode"));
    EXPECT_EQ(material_of(with_mtl(blender + mtl + "map_d wood # 2.png\n"))["alphaMode"], "BLEND");
}

TEST_F(ModelLooks, ADaesTransparencyMeansWhatItsWriterMeant) {
    const auto alpha = [](std::string_view tool, std::string_view mode) {
        std::string text = dae(
            concat("<contributor><authoring_tool>", tool, "</authoring_tool></contributor>"),
            R"(<node><instance_geometry url="#g"><bind_material><technique_common><instance_material symbol="" target="#m"/>
                                  </technique_common></bind_material></instance_geometry></node>)");
        text.insert(
            text.find("<library_geo"),
            concat(R"(<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
            <library_effects><effect id="e"><profile_COMMON><technique><lambert><transparent opaque=")",
                   mode, R"("><color>0.5 0.5 0.5 1</color>
            </transparent><transparency><float>0.75</float></transparency></lambert></technique></profile_COMMON></effect></library_effects>)"));
        return colour_of(imported("a.dae", text)).w;
    };
    EXPECT_EQ(alpha("Google SketchUp 6.4.112", "A_ONE"), 0.25);
    EXPECT_EQ(alpha("SketchUp 17.2", "A_ONE"), 0.75);
    EXPECT_NEAR(alpha("FBX COLLADA exporter", "RGB_ZERO"), 0.625, 1e-5);
}

TEST_F(ModelLooks, ADaesOnlyMaterialNeedsNoBinding) {
    std::string text = dae("", dae_node);
    text.insert(text.find("count=\"4\"><input"), R"(material="face" )");
    text.insert(text.find("<library_geo"), R"(<library_images><image id="i"/></library_images>
        <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
        <library_effects><effect id="e"><profile_COMMON><technique><lambert><diffuse><texture texture="i"/></diffuse>
        </lambert></technique></profile_COMMON></effect></library_effects>)");
    EXPECT_THAT(imported("a.dae", text).codes(), ::testing::Contains("texture_missing"));
}

TEST_F(ModelLooks, ADaesOnlyUvSetIsUsedWhateverItsNumber) {
    std::string text = dae("", dae_node);
    text.insert(text.find("<vertices"),
                R"(<source id="t"><float_array>0.5 0.25 0.5 0.25 0.5 0.25 0.5 0.25</float_array></source>)");
    text.insert(text.find("<vcount"), R"(<input semantic="TEXCOORD" source="#t" offset="0" set="1"/>)");
    EXPECT_EQ(attribute<Vec2>(imported("a.dae", text), "TEXCOORD_0").at(0), Vec2(0.5, 0.75));
}

TEST_F(ModelLooks, AnStlsColoursAreReadInEitherConvention) {
    const auto colour = [](std::string header, std::uint16_t bits) {
        header.resize(80, ' ');
        Bytes stl(std::from_range, header);
        append_little(stl, std::uint32_t{1});
        append_little(stl, std::array{Vec3(0), Vec3(0), Vec3(1, 0, 0), Vec3(0, 2, 4)});
        append_little(stl, bits);
        return colour_of(imported("a.stl", text_of(stl)));
    };
    const std::string green("COLOR=\0\xff\0\xff", 10);
    EXPECT_EQ(colour(green, 0x8000), Vec4(0, 1, 0, 1));
    EXPECT_EQ(colour(green, 0x001f), Vec4(1, 0, 0, 1));
    EXPECT_EQ(colour("VisCAM", 0x801f), Vec4(0, 0, 1, 1));
}

TEST_F(ModelLooks, EachUdimTileHasItsOwnImage) {
    write_image("skin.1001.png", {255, 0, 0, 255});
    write_image("skin.1012.png", {0, 0, 255, 255});
    constexpr std::string_view two_tiles =
        "v 0 0 0\nv 1 0 0\nv 0 2 1\nv 1 2 1\nvt 0 0\nvt 1 0\nvt 0 1\nvt 1 1\nvt 2 1\nvt 1 2\nf 1/1 2/2 3/3\nf 2/4 4/5 "
        "3/6\n";
    for (const std::string_view name : {"skin.<UDIM>.png", "skin.1001.png"}) {
        const Json gltf = with_mtl(concat("newmtl a\nmap_Kd ", name, "\n"), two_tiles).gltf().root.copy();
        std::vector<std::string> images;
        for (const Json& primitive : gltf["meshes"][0]["primitives"]) {
            const Json& map =
                gltf["materials"][primitive["material"].get<std::size_t>()]["pbrMetallicRoughness"]["baseColorTexture"];
            images.push_back(
                gltf["images"][gltf["textures"][map["index"].get<std::size_t>()]["source"].get<std::size_t>()]["name"]
                    .get<std::string>());
        }
        EXPECT_THAT(images, ElementsAre("skin.1001.png", "skin.1012.png")) << name;
    }
    // These UVs cross the squares, so the texture repeats and its number is chance.
    const Import repeating = with_mtl("newmtl a\nmap_Kd skin.1001.png\n",
                                      "v 0 0 0\nv 1 0 0\nv 0 2 1\nvt 0 0\nvt 4 0\nvt 0 4\nf 1/1 2/2 3/3\n");
    EXPECT_THAT(repeating.text(), Not(HasSubstr("1012")));
}

TEST_F(ModelLooks, ASheetShowsItsBackAndASolidDoesNot) {
    EXPECT_EQ(material_of(with_mtl("newmtl a\n"))["doubleSided"], true);
    EXPECT_FALSE(material_of(with_mtl("newmtl a\n", obj_shape)).contains("doubleSided"));
    // Its back is a face of its own already.
    EXPECT_FALSE(material_of(with_mtl("newmtl a\n", "v 0 0 0\nv 1 0 0\nv 0 2 1\nf 1 2 3\nusemtl b\nf 3 2 1\n"))
                     .contains("doubleSided"));
}

TEST_F(ModelLooks, PixelArtIsNotSmoothedButAGradientIs) {
    const auto is_crisp = [&](int step) {
        Picture picture{.size = {16, 1}};
        for (int x = 0; x < 16; ++x) picture.texels.push_back({static_cast<std::uint8_t>(x * step), 0, 0, 255});
        scratch.write("a.png", image::encode_png(picture));
        return with_mtl("newmtl a\nmap_Kd a.png\n").gltf().root["samplers"].exists();
    };
    EXPECT_TRUE(is_crisp(90));
    EXPECT_FALSE(is_crisp(2));
}

TEST_F(ModelLooks, ATextureWithoutUvsOrWithoutAFileIsWarnedOf) {
    write_image("a.png", {120, 80, 20, 255});
    EXPECT_THAT(with_mtl("newmtl a\nmap_Kd a.png\n", obj_shape).text(), HasSubstr("has no UVs"));

    std::string text = dae("", dae_node);
    text.insert(text.find(" count=\"4\"><input"), R"( material="m")");
    text.insert(text.find("<library_geo"),
                R"(<library_images><image id="i"/></library_images><library_materials><material id="m">
        <instance_effect url="#e"/></material></library_materials><library_effects><effect id="e"><profile_COMMON><technique><lambert>
        <diffuse><texture texture="i"/></diffuse></lambert></technique></profile_COMMON></effect></library_effects>)");
    EXPECT_THAT(imported("a.dae", text).codes(), ElementsAre("texture_missing"));
}

}  // namespace
}  // namespace meshsmith::testing
