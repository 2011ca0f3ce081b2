#include <filesystem>

#include "import/fixtures.hpp"
#include "import/reader/sources/images.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/image/codecs.hpp"

namespace meshsmith::testing {
namespace {

Bytes png(std::vector<Texel> row) {
    return image::encode_png({{static_cast<std::uint32_t>(row.size()), 1}, std::move(row)});
}

Texel grey(std::uint8_t level) {
    return {level, level, level, 255};
}

/// A triangle with one material, imported. Paths into the GLB's material are such as "normalTexture/scale".
class ImportedMaterial : public ::testing::Test {
protected:
    void import_text(std::string_view name, const std::string& text) {
        result = run_import(scratch.write(name, bytes_of(text)));
        document = result.gltf();
        glbs.push_back(result.glb);
    }

    void import_mtl(std::string_view statements, std::string_view heading = "") {
        scratch.write("m.mtl", bytes_of(concat(heading, "\r\nnewmtl Oak\r\n", statements, "\r\n")));
        import_text("m.obj",
                    "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl Oak\nf 1/1 2/2 3/3\n");
    }

    /// `fed` is the property that a.png feeds.
    void import_fbx(std::string_view creator, std::string_view properties, std::string_view fed = "Nothing") {
        import_text("m.fbx", concat("; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\nCreator: \"",
                                    creator, R"("
}
GlobalSettings: { Properties70: { P: "UnitScaleFactor", "double", "Number", "",100 } }
Objects: {
Geometry: 1, "Geometry::", "Mesh" { Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 } PolygonVertexIndex: *3 { a: 0,1,-3 }
  LayerElementMaterial: 0 { MappingInformationType: "AllSame"
    ReferenceInformationType: "IndexToDirect"
    Materials: *1 { a: 0 } }
  Layer: 0 { LayerElement: { Type: "LayerElementMaterial"
    TypedIndex: 0 } } }
Model: 2, "Model::Leaf", "Mesh" { Version: 232 }
Texture: 4, "Texture::", "" { TextureName: "Texture::a"
  RelativeFilename: "a.png"
  Properties70: { P: "WrapModeV", "enum", "", "",1
    P: "Scaling", "Vector", "", "A",0.5,0.25,1 } }
Material: 3, "Material::Oak", "" { ShadingModel: "phong"
  Properties70: { )",
                                    properties, R"( } }
}
Connections: { C: "OO",2,0
C: "OO",1,2
C: "OO",3,2
C: "OP",4,3,")",
                                    fed, "\"\n}\n"));
    }

    void TearDown() override {
        if (glbs.empty()) return;
        const JsonDocument errors = ask_oracle("gltf", glbs);
        for (const JsonView& of_one : errors.root.items()) EXPECT_EQ(of_one.copy().compact(), "[]");
    }

    [[nodiscard]] JsonView at(std::string_view path) const {
        JsonView view = document.root["materials"].items().at(0);
        if (view["pbrMetallicRoughness"][path.substr(0, path.find('/'))].exists()) view = view["pbrMetallicRoughness"];
        for (; path.contains('/'); path.remove_prefix(path.find('/') + 1)) view = view[path.substr(0, path.find('/'))];
        return view[path];
    }
    [[nodiscard]] std::string text(std::string_view path) const {
        return at(path).exists() ? at(path).copy().compact() : "";
    }
    [[nodiscard]] double colour(std::size_t channel) const {
        return at("baseColorFactor").items().at(channel).number().value();
    }

    [[nodiscard]] Bytes file_of(std::string_view map) const {
        const auto item = [&](std::string_view list, JsonView index) {
            return document.root[list].items().at(index.whole_number().value());
        };
        const JsonView view =
            item("bufferViews", item("images", item("textures", at(map)["index"])["source"])["bufferView"]);
        const ByteView bytes = gltf::split_glb(result.glb)
                                   .value()
                                   .binary.subspan(view["byteOffset"].whole_number().value_or(0),
                                                   view["byteLength"].whole_number().value());
        return {bytes.begin(), bytes.end()};
    }
    [[nodiscard]] std::vector<Texel> texels(std::string_view map) const {
        return import::decode_image(file_of(map)).value().texels;
    }

    Scratch scratch;
    Import result;
    JsonDocument document;
    std::vector<Bytes> glbs;
};

TEST_F(ImportedMaterial, MtlFiguresMeanWhatTheirWriterMeant) {
    import_mtl("Kd 0.5 0 1\nKs 1 1 1\nKa 1 1 1\nillum 3\nNs 30\nTr 1");
    EXPECT_NEAR(colour(0), 0.214, 0.001);
    EXPECT_EQ(colour(3), 1);
    EXPECT_EQ(at("metallicFactor").number(), 0);
    EXPECT_EQ(at("roughnessFactor").number(), 0.5);
    EXPECT_THAT(result.codes(), Not(Contains("material_approximated")));

    import_mtl("Kd 0.5 0 1\nKa 0.75 0.75 0.75\nillum 3\nNs 562.5\nd 0.25\nTr 0.25", "# Blender 4.2 MTL File");
    EXPECT_EQ(text("baseColorFactor"), "[0.5,0.0,1.0,0.25]");
    EXPECT_EQ(at("alphaMode").text(), "BLEND");
    EXPECT_EQ(at("metallicFactor").number(), 0.75);
    EXPECT_EQ(at("roughnessFactor").number(), 0.25);

    import_mtl("d 0\nmap_Kd maps\\gone.png\nKe 1 1 1\nmap_Ke maps\\gone.png");
    EXPECT_EQ(colour(3), 1);
    EXPECT_EQ(text("emissiveFactor"), "");
    EXPECT_THAT(result.codes(), UnorderedElementsAre("texture_missing", "material_approximated"));
    EXPECT_THAT(result.text(), HasSubstr("gone.png"));
}

TEST_F(ImportedMaterial, MapsAreKeptMergedPackedOrConverted) {
    Bytes wood = png({{200, 100, 0, 255}, {0, 100, 200, 255}});
    wood.push_back(0);  // Recoding would lose it.
    scratch.write("old wood.png", wood);
    scratch.write("normal.png", png({{128, 128, 255, 255}}));
    scratch.write("a.png", png({grey(0), grey(100)}));
    scratch.write("b.tga", Bytes{0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 8, 0, 30, 60});
    scratch.write("ramp.png", png({grey(0), grey(120), grey(240)}));

    import_mtl(
        "Kd 0.6 0.6 0.6\nmap_Kd -s 2 4 -o 0.5 0.25 0 -clamp on old wood.png\nmap_Ke old wood.png\nbump -bm 0.5 "
        "normal.png");
    EXPECT_EQ(colour(0), 1);
    EXPECT_EQ(file_of("baseColorTexture"), wood);
    EXPECT_EQ(document.root["images"].items().size(), 2);
    // The image's top edge, at V = 1, goes to 4.25, which is -3.25 counted downwards.
    EXPECT_EQ(text("baseColorTexture/extensions/KHR_texture_transform"),
              R"({"offset":[0.5,-3.25],"rotation":0.0,"scale":[2.0,4.0]})");
    EXPECT_EQ(document.root["samplers"].items().at(0)["wrapT"].number(), 33071);
    EXPECT_EQ(text("emissiveFactor"), "[1.0,1.0,1.0]");
    EXPECT_THAT(texels("normalTexture"), ElementsAre(Texel{128, 128, 255, 255}));
    EXPECT_EQ(at("normalTexture/scale").number(), 0.5);

    import_mtl("map_Kd old wood.png\nmap_d a.png\nmap_Pr a.png\nmap_Pm b.tga\nmap_Ke b.tga\nbump ramp.png");
    EXPECT_THAT(texels("baseColorTexture"), ElementsAre(Texel{200, 100, 0, 0}, Texel{0, 100, 200, 100}));
    EXPECT_EQ(at("alphaMode").text(), "BLEND");
    EXPECT_THAT(texels("metallicRoughnessTexture"), ElementsAre(Texel{255, 0, 30, 255}, Texel{255, 100, 60, 255}));
    EXPECT_EQ(at("metallicFactor").number(), 1);
    EXPECT_LT(texels("normalTexture").at(1)[0], 127);  // Ground that rises to the right faces left.
    EXPECT_THAT(result.codes(), UnorderedElementsAre("image_recoded", "material_approximated"));

    scratch.write("leaf.png", png({{0, 200, 0, 255}, {0, 0, 0, 0}}));
    import_mtl("map_Kd leaf.png\nmap_Ns a.png");
    EXPECT_EQ(at("alphaMode").text(), "MASK");
    EXPECT_EQ(texels("metallicRoughnessTexture").at(1)[1], 155);
}

TEST_F(ImportedMaterial, ReflectionIsMetalOnlyInBlendersFbx) {
    scratch.write("a.png", png({grey(90)}));
    const std::string phong = R"(P: "DiffuseColor", "Color", "", "A",0.5,0.5,0.5
        P: "ShininessExponent", "Number", "", "A",25
        P: "TransparentColor", "Color", "", "A",1,1,1
        P: "TransparencyFactor", "Number", "", "A",1
        P: "ReflectionFactor", "Number", "", "A",0.5)";
    import_fbx("FBX SDK", phong, "DiffuseColor");
    EXPECT_EQ(text("baseColorFactor"), "[1.0,1.0,1.0,1.0]");
    EXPECT_EQ(at("metallicFactor").number(), 0);
    EXPECT_EQ(text("baseColorTexture/extensions/KHR_texture_transform/scale"), "[0.5,0.25]");
    EXPECT_EQ(document.root["samplers"].copy().compact(), R"([{"wrapS":10497,"wrapT":33071}])");

    import_fbx("Blender (stable FBX IO)", phong, "ShininessExponent");
    EXPECT_EQ(at("metallicFactor").number(), 0.5);
    EXPECT_EQ(texels("metallicRoughnessTexture").at(0), (Texel{255, 90, 255, 255}));
    EXPECT_EQ(text("metallicRoughnessTexture/extensions/KHR_texture_transform/scale"), "[2.0,4.0]");
}

TEST_F(ImportedMaterial, MayasAndMaxsShadersAreRead) {
    scratch.write("a.png", png({grey(90)}));
    import_fbx("FBX SDK", R"(P: "Maya|base_color", "Vector3D", "Vector", "",0.25,0.5,1
        P: "Maya|metallic", "float", "", "",0.75
        P: "Maya|use_ao_map", "float", "", "",1)",
               "Maya|TEX_ao_map");
    EXPECT_EQ(colour(0), 0.25);
    EXPECT_EQ(at("metallicFactor").number(), 0.75);
    EXPECT_THAT(texels("occlusionTexture"), ElementsAre(grey(90)));

    import_fbx("FBX SDK", R"(P: "3dsMax|Parameters|base_color", "ColorAndAlpha", "", "A",0.25,0.5,1,1
        P: "3dsMax|Parameters|roughness", "Float", "", "A",0.25
        P: "3dsMax|Parameters|roughness_inv", "Bool", "", "A",1)",
               "3dsMax|Parameters|metalness_map");
    EXPECT_EQ(colour(0), 0.25);
    EXPECT_EQ(at("roughnessFactor").number(), 0.75);
    EXPECT_EQ(texels("metallicRoughnessTexture").at(0), (Texel{255, 255, 90, 255}));
}

TEST_F(ImportedMaterial, ADaeKeepsItsWrappingAndSidesAndStaysVisible) {
    scratch.write("a b.png", png({grey(90)}));
    import_text("m.dae", R"(<COLLADA version="1.4.1">
<library_images><image id="i"><init_from>file:///C:/art/a%20b.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON>
  <newparam sid="f"><surface type="2D"><init_from>i</init_from></surface></newparam>
  <newparam sid="s"><sampler2D><source>f</source><wrap_s>MIRROR</wrap_s></sampler2D></newparam>
  <technique><lambert><diffuse><texture texture="s" texcoord="CHANNEL1"/></diffuse>
    <transparency><float>0</float></transparency></lambert></technique>
  <extra><technique><double_sided>1</double_sided></technique></extra></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="9">0 0 0 1 0 0 0 1 0</float_array>
  <technique_common><accessor source="#a" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/>
  </accessor></technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="w"><node><instance_geometry url="#g">
  <bind_material><technique_common><instance_material symbol="m" target="#m"/></technique_common></bind_material>
</instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>)");
    EXPECT_EQ(text("baseColorFactor"), "[1.0,1.0,1.0,1.0]");
    EXPECT_EQ(text("baseColorTexture"), R"({"index":0})");
    EXPECT_EQ(text("doubleSided"), "true");
    EXPECT_EQ(document.root["samplers"].copy().compact(), R"([{"wrapS":33648,"wrapT":10497}])");
}

TEST_F(ImportedMaterial, TheCorpusHasItsTextures) {
    const std::vector<std::string> embedding = corpus_files("import", "blender-embedded-textures.fbx");
    if (embedding.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    const auto folder = std::filesystem::path(embedding.front()).parent_path();
    for (const char* name : {"blender-embedded-textures.fbx", "fbx-couch/couch.fbx", "fbx-apple/apple.fbx",
                             "dae-apple/apple.dae", "obj-bottle-scan/fuze.obj"}) {
        result = run_import(folder / name);
        document = result.gltf();
        EXPECT_TRUE(at("baseColorTexture").exists()) << name;
        EXPECT_EQ(text("baseColorFactor"), "[1.0,1.0,1.0,1.0]") << name;
        EXPECT_THAT(result.codes(), Not(Contains("texture_missing"))) << name;
    }
}

TEST_F(ImportedMaterial, ImportsAUtf16LibraryAsItDoesUtf8) {
    const std::string statements = "Kd 0.5 0.2 0.1\nNs 250\nmap_Kd -s 2 3 -o 0.5 0.25 a.png";
    scratch.write("a.png", png({grey(10), grey(200)}));
    import_mtl(statements, "# Blender 4.0 MTL File");
    std::string wide = "\xff\xfe";
    for (const char letter : concat("# Blender 4.0 MTL File\nnewmtl Oak\n", statements)) wide += {letter, '\0'};
    scratch.write("m.mtl", bytes_of(wide));
    EXPECT_EQ(run_import(scratch.path("m.obj")).gltf().root["materials"].copy().compact(),
              document.root["materials"].copy().compact());
    EXPECT_TRUE(at("baseColorTexture/extensions/KHR_texture_transform").exists());
}

}  // namespace
}  // namespace meshsmith::testing
