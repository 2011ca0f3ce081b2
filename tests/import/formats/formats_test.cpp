#include "import/formats/model_files.hpp"

namespace meshsmith::testing {
namespace {

TEST(ImportModels, HonoursUnitsAndAxesUnlessTold) {
    const std::string z_up = R"(P: "UpAxis", "int", "", "",2
        P: "FrontAxis", "int", "", "",1
        P: "FrontAxisSign", "int", "", "",-1
    )";
    const std::string in_cm = fbx(fbx_model(2, "a", "Mesh", {{"Lcl Scaling", "100,100,100"}}), {"2,0", "1,2"}, 1, z_up);
    const std::string in_m = dae("<up_axis>Z_UP</up_axis>", dae_node);
    for (const Import& result :
         {imported("a.fbx", in_cm), imported("a.dae", in_m), imported("a.obj", obj_shape, {"--up", "z"})})
        EXPECT_TRUE(has_bounds(shape_of(result), {-2, 0, 0}, {0, 1, 4}));
    EXPECT_TRUE(
        has_bounds(shape_of(imported("a.dae", in_m, {"--up", "y", "--unit", "in"})), Vec3(0), Vec3(4, 1, 2) * 0.0254F));
}

TEST(ImportModels, KeepsAMirroredAndShearedNodeRightSideOut) {
    // A glTF node cannot hold the child's matrix.
    const Import result = imported("a.dae", dae("", R"(<node><scale>1 2 4</scale><node><matrix>-1 1 0 0 0 1 0 0 0 0 1 0
        0 0 0 1</matrix><instance_geometry url="#g"/></node></node>)"));
    const Surface shape = shape_of(result);
    EXPECT_TRUE(has_bounds(shape, {0, -1, 0}, {16, 2, 4}));
    EXPECT_NEAR(signed_volume(shape), 8 * 8 / 6.0, 0.01);
    EXPECT_GT(worst_normal_agreement(shape), 0.99);
    EXPECT_EQ(ask_oracle("gltf", {result.glb}).root.copy().compact(), "[[]]");
}

TEST(ImportModels, FoldsPivotsAndKeepsAGeometricTransformFromChildren) {
    // Half a turn about x = 1 puts the parent's mesh at x from -4 to -3, and the child's from 1 to 2.
    const std::string parent =
        fbx_model(2, "parent", "Mesh",
                  {{"RotationPivot", "1,0,0"}, {"Lcl Rotation", "0,0,180"}, {"GeometricTranslation", "5,0,0"}});
    const Import result = imported("a.fbx", fbx(parent + fbx_model(3, "child", "Mesh"), {"2,0", "3,2", "1,2", "1,3"}));
    EXPECT_THAT(node_names(result), ElementsAre("parent", "child"));
    EXPECT_TRUE(has_bounds(shape_of(result), {0, -4, -2}, {4, 2, 0}));
}

TEST(ImportModels, FoldsPivotsIntoJointsAndOrdersWeights) {
    const auto cluster = [](int id, std::string_view weight, std::string_view link) {
        return concat("Deformer: ", id,
                      ", \"SubDeformer::\", \"Cluster\" {\nIndexes: *4 {\na: 0,1,2,3\n}\nWeights: *4 {\na: ", weight,
                      "\n}\nTransform: *16 {\na: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n}\nTransformLink: *16 {\na: ", link,
                      "\n}\n}\n");
    };
    // The hip turns a quarter about x = 1 and was bound so. The knee has moved 3 along Z since.
    const std::string turned = "0,1,0,0,-1,0,0,0,0,0,1,0,0,-1,0,1";
    const std::string objects = concat(
        fbx_model(2, "body", "Mesh"),
        fbx_model(3, "hip", "LimbNode", {{"PreRotation", "0,0,90"}, {"RotationPivot", "1,0,0"}}),
        fbx_model(4, "knee", "LimbNode", {{"Lcl Translation", "0,0,3"}}),
        "Deformer: 5, \"Deformer::\", \"Skin\" {\n}\n", cluster(6, "1,1,1,1", turned), cluster(7, "3,3,3,3", turned));
    const Import result =
        imported("a.fbx", fbx(objects, {"2,0", "3,0", "4,3", "1,2", "5,1", "6,5", "7,5", "3,6", "4,7"}));
    EXPECT_THAT(node_names(result), ElementsAre("hip", "knee", "body"));
    EXPECT_EQ(attribute<Vec4>(result, "WEIGHTS_0").at(0), Vec4(0.75, 0.25, 0, 0));
    EXPECT_EQ((attribute<std::array<std::uint16_t, 4>>(result, "JOINTS_0").at(0)[0]), 1);
    const JsonDocument gltf = result.gltf();
    const auto place = gltf.root["nodes"].items()[0]["translation"].items();
    EXPECT_NEAR(*place.at(0).number(), 1, 1e-5);
    EXPECT_NEAR(*place.at(1).number(), -1, 1e-5);
    const auto binds =
        elements<std::array<Vec4, 4>>(result, gltf.root, gltf.root["skins"].items().at(0)["inverseBindMatrices"]);
    EXPECT_TRUE(near(binds.at(1)[0], {0, -1, 0}) && near(binds.at(1)[3], {1, 0, 0}));
    EXPECT_EQ(ask_oracle("gltf", {result.glb}).root.copy().compact(), "[[]]");
}

TEST(ImportModels, GivesEachInstanceItsOwnMaterials) {
    std::string objects = fbx_model(2, "a", "Mesh") + fbx_model(3, "b", "Mesh") + fbx_model(4, "c", "Mesh");
    for (const int id : {5, 6}) objects += concat("Material: ", id, ", \"Material::m", id, "\", \"\" {\n}\n");
    const Import result =
        imported("a.fbx", fbx(objects, {"2,0", "3,0", "4,0", "1,2", "1,3", "1,4", "5,2", "6,3", "6,4"}));
    EXPECT_THAT(material_names_by_node(result), ElementsAre("m5", "m6", "m6"));
    EXPECT_EQ(result.gltf().root["meshes"].items().size(), 2);
}

struct BinaryRecord {
    std::string name;
    std::vector<std::string> values;
    std::vector<BinaryRecord> children;
};

template <typename T>
std::string raw(const std::vector<T>& numbers) {
    return std::string(text_of(bytes_of(numbers)));
}

template <typename Offset>
void append_records(std::string& out, const std::vector<BinaryRecord>& records) {
    for (const BinaryRecord& record : records) {
        std::string values;
        for (const std::string& value : record.values) values += value;
        const std::size_t start = out.size();
        out += concat(std::string(3 * sizeof(Offset), '\0'), std::string(1, static_cast<char>(record.name.size())),
                      record.name, values);
        if (!record.children.empty()) append_records<Offset>(out, record.children);
        out.replace(start, 3 * sizeof(Offset),
                    raw<Offset>({Offset(out.size()), Offset(record.values.size()), Offset(values.size())}));
    }
    out.append(3 * sizeof(Offset) + 1, '\0');
}

TEST(ImportModels, GivesInstancesTheirMaterialsInABinaryFbx) {
    const auto id = [](std::int64_t value) { return "L" + raw<std::int64_t>({value}); };
    const auto whole = [](std::int32_t value) { return "I" + raw<std::int32_t>({value}); };
    const auto text = [](const std::string& value) {
        return "S" + raw<std::uint32_t>({static_cast<std::uint32_t>(value.size())}) + value;
    };
    const auto object = [&](const std::string& kind, int number, const std::string& name) {
        return BinaryRecord{
            kind, {id(number), text(name + '\0' + '\1' + kind), text("Mesh")}, {{"Version", {whole(100)}}}};
    };
    BinaryRecord shape = object("Geometry", 1, "shape");
    shape.children = {{"Vertices", {"d" + raw<int>({9, 0, 72}) + raw<double>({0, 0, 0, 100, 0, 0, 0, 100, 0})}},
                      {"PolygonVertexIndex", {"i" + raw<int>({3, 0, 12, 0, 1, -3})}},
                      {"LayerElementMaterial",
                       {whole(0)},
                       {{"MappingInformationType", {text("AllSame")}},
                        {"ReferenceInformationType", {text("IndexToDirect")}},
                        {"Materials", {"i" + raw<int>({1, 0, 4, 0})}}}},
                      {"Layer",
                       {whole(0)},
                       {{"LayerElement", {}, {{"Type", {text("LayerElementMaterial")}}, {"TypedIndex", {whole(0)}}}}}}};
    BinaryRecord links{"Connections"};
    for (const auto& [from, to] : {std::pair{2, 0}, {3, 0}, {1, 2}, {1, 3}, {4, 2}, {5, 3}})
        links.children.push_back({"C", {text("OO"), id(from), id(to)}});
    // Offsets are twice as wide from 7.5 on.
    for (const int version : {7400, 7500}) {
        const std::vector<BinaryRecord> records{{"FBXHeaderExtension", {}, {{"FBXVersion", {whole(version)}}}},
                                                {"Objects",
                                                 {},
                                                 {shape, object("Model", 2, "a"), object("Model", 3, "b"),
                                                  object("Material", 4, "oak"), object("Material", 5, "ash")}},
                                                links};
        std::string file = std::string("Kaydara FBX Binary  \0\x1a\0", 23) + raw<int>({version});
        (version == 7400 ? append_records<std::uint32_t> : append_records<std::uint64_t>)(file, records);
        EXPECT_THAT(material_names_by_node(imported("a.fbx", file)), ElementsAre("oak", "ash")) << version;
    }
}

TEST(ImportModels, LeavesOutHiddenNodesButNotLevelsOrProxies) {
    const std::map<std::string, std::string> hidden{{"Visibility", "0"}};
    const std::string objects =
        concat(fbx_model(2, "hut", "Mesh"), fbx_model(3, "hut_PHYS", "Mesh", hidden),
               fbx_model(4, "hut_LOD1", "Mesh", hidden), fbx_model(5, "group", "Null", hidden),
               fbx_model(6, "draft", "Mesh"), fbx_model(7, "spare", "Mesh", {{"Show", "0"}}),
               fbx_model(8, "lamp", "Mesh", {{"Visibility Inheritance", "0"}}), fbx_model(9, "pole", "IKEffector"));
    const Import result = imported("a.fbx", fbx(objects, {"9,0", "2,0", "3,0", "4,0", "5,0", "6,5", "8,5", "7,0", "1,2",
                                                          "1,3", "1,4", "1,6", "1,7", "1,8"}));
    EXPECT_THAT(node_names(result), ElementsAre("hut", "hut_PHYS", "hut_LOD1", "group", "lamp"));
    EXPECT_THAT(result.codes(), Contains("content_dropped"));
    std::string said = result.text();
    std::erase_if(said, [](char letter) { return letter == '\\' || letter == '"' || letter == '\''; });
    EXPECT_THAT(said, HasSubstr("message: draft and spare are hidden"));
}

TEST(ImportModels, InheritsScaleAsEachFbxNodeAsks) {
    // The child is at x = 3 in each case. Its X lies along the world's Y, and its Y along -X.
    const std::map<std::string, Vec2> sizes{{"0", {4, 6}}, {"1", {12, 2}}, {"2", {4, 2}}};
    for (const auto& [type, size] : sizes) {
        const std::string objects =
            concat(fbx_model(2, "same", "Null", {{"Lcl Scaling", "2,2,2"}}),
                   fbx_model(3, "same", "Null", {{"Lcl Scaling", "3,1,1"}}),
                   fbx_model(4, "same", "Mesh",
                             {{"InheritType", type}, {"Lcl Translation", "0.5,0,0"}, {"PreRotation", "0,0,90"}}));
        const Surface shape = shape_of(imported("a.fbx", fbx(objects, {"2,0", "3,2", "4,3", "1,4"})));
        EXPECT_TRUE(has_bounds(shape, {0, 3 - size.x, 0}, {8, 3, size.y})) << type;
    }
}

TEST(ImportModels, BindsASkinWhereItsCompensatedNodeIs) {
    const std::string_view identity = "*16 {\na: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n}\n";
    const std::string objects =
        concat(fbx_model(2, "root", "Null", {{"Lcl Scaling", "3,3,3"}}),
               fbx_model(3, "hip", "LimbNode", {{"InheritType", "2"}}),
               fbx_model(4, "body", "Mesh", {{"InheritType", "2"}}), "Deformer: 5, \"Deformer::\", \"Skin\" {\n}\n",
               "Deformer: 6, \"SubDeformer::\", \"Cluster\" {\nIndexes: *4 {\na: 0,1,2,3\n}\n",
               "Weights: *4 {\na: 1,1,1,1\n}\nTransform: ", identity, "TransformLink: ", identity, "}\n");
    const Import result = imported("a.fbx", fbx(objects, {"2,0", "3,2", "4,2", "1,4", "5,1", "6,5", "3,6"}));
    EXPECT_THAT(attribute<Vec3>(result, "POSITION"),
                Contains(::testing::Truly([](Vec3 at) { return near(at, {0, 0, 4}); })));
}

TEST(ImportModels, NamesLevelsFromAGroupAndFromSideFiles) {
    const std::string group = fbx_model(2, "Hut", "LodGroup") + fbx_model(3, "near", "Mesh") +
                              fbx_model(4, "far", "Null") + fbx_model(5, "roof", "Mesh");
    EXPECT_THAT(node_names(imported("a.fbx", fbx(group, {"2,0", "3,2", "4,2", "5,4", "1,3", "1,5"}))),
                ElementsAre("Hut", "Hut_LOD0", "Hut_LOD1"));

    const Scratch scratch;
    scratch.write("hut_LOD1.obj", bytes_of("o other\nv 0 0 0\nv 1 0 0\nv 0 2 4\nf 1 2 3\n"));
    scratch.write("hut_PHYS.obj", bytes_of(obj_shape));
    const Import result = run_import(scratch.write("hut_LOD3.obj", bytes_of(concat("o My hut\n", obj_shape))));
    EXPECT_THAT(node_names(result), ElementsAre("My hut", "My hut_LOD1", "My hut_PHYS"));
    EXPECT_EQ(result.report.root["lowerLevels"].number(), 1);
}

TEST(ImportModels, ReadsAnObjHoweverItsTextIsSaved) {
    const std::string text = concat("mtllib old one.mtl two.mtl\no caf\xe9\ns 1\n", obj_shape);
    std::string utf16 = "\xff\xfe";
    for (const char letter : text.substr(0, text.size() - 1))
        utf16 += letter == '\n' ? std::string("\r\0\n\0", 4) : std::string{letter, '\0'};
    const Import result = imported("a b.obj", utf16);
    // No code page is guessed, so the model reads and the name loses one letter.
    EXPECT_THAT(node_names(imported("a b.obj", text)), ElementsAre("caf\uFFFD"));
    EXPECT_THAT(node_names(result), ElementsAre("café"));
    EXPECT_THAT(result.codes(), ElementsAre("side_file_missing", "side_file_missing"));
    EXPECT_THAT(result.text(), HasSubstr("old one.mtl"));
    EXPECT_EQ(attribute<Vec3>(result, "NORMAL").size(), 4);
    EXPECT_EQ(attribute<Vec3>(imported("flat.obj", obj_shape), "NORMAL").size(), 12);
}

TEST(ImportModels, KeepsUvsColoursAndConcavePolygons) {
    // A fan from the first corner would cover the notch.
    const Import result =
        imported("a.obj", "v 4 0 0 1 0.5 0\nv 1 1 0\nv 0 2 0\nv 0 0 0\nvt 0.5 0.25\nf 1/1 2/1 3/1 4/1\nl 1 2\n");
    EXPECT_NEAR(area(shape_of(result)), 3, 0.01);
    EXPECT_EQ(attribute<Vec2>(result, "TEXCOORD_0").at(0), Vec2(0.5, 0.75));
    // Half, in sRGB, is 0.214.
    using Shorts = std::array<std::uint16_t, 4>;
    EXPECT_THAT(attribute<Shorts>(result, "COLOR_0"), Contains(Shorts{65535, 14027, 0, 65535}));
    EXPECT_THAT(result.codes(), Contains("content_dropped"));
}

TEST(ImportModels, MendsAWrongPolygonCount) {
    for (const int count : {3, 9}) {
        const Import result = imported("a.dae", dae("", dae_node, count));
        EXPECT_EQ(result.report.root["triangles"].number(), 4);
        EXPECT_THAT(result.codes(), Contains("file_repaired"));
    }
}

TEST(ImportModels, KeepsTheHolesOfAPolygon) {
    // A wall of 7 by 4 with two windows of 1 by 1, which wind opposite ways.
    std::string text = dae("", dae_node);
    const auto replace = [&](std::string_view from, std::string_view to, std::string_view with) {
        text.replace(text.find(from), text.find(to) + to.size() - text.find(from), with);
    };
    replace(R"(count="12")", R"(count="4")", R"(count="36">0 0 0 7 0 0 7 4 0 0 4 0 1 1 0 1 2 0 2 2 0 2 1 0 4 1 0 5 1 0
        5 2 0 4 2 0</float_array><technique_common><accessor source="#pa" count="12")");
    replace("<polylist", "</polylist>", R"(<polygons count="1"><input semantic="VERTEX" source="#v" offset="0"/>
        <ph><p>0 1 2 3</p><h>4 5 6 7</h><h>8 9 10 11</h></ph></polygons>)");
    EXPECT_NEAR(area(shape_of(imported("a.dae", text))), 26, 0.01);
}

TEST(ImportModels, ReadsABinaryStlThatSaysSolidAndRefusesWhatIsCutShort) {
    std::string stl = "solid";
    stl.resize(80, ' ');
    stl += concat(std::string_view("\1\0\0\0", 4),
                  text_of(bytes_of(std::vector<float>{0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 4})), std::string(2, '\0'));
    EXPECT_TRUE(has_bounds(shape_of(imported("a.stl", stl)), Vec3(0), {4, 1, 2}));

    const std::map<std::string, std::string> cut{
        {"a.stl", stl.substr(0, 120)},
        {"b.stl", "solid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendfacet\n"},
        {"c.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3"},
        {"d.dae", dae("", dae_node).substr(0, 500)},
        {"e.fbx", fbx("", {}).substr(0, 260)}};
    for (const auto& [name, content] : cut)
        EXPECT_THAT(imported(name, content).codes("refusals"), ElementsAre("import_failed")) << name;
    EXPECT_THAT(imported("a.fbx", "; FBX 5.8.0\nFBXHeaderExtension: {\nFBXVersion: 5800\n}\n").codes("refusals"),
                ElementsAre("unsupported_version"));
}

}  // namespace
}  // namespace meshsmith::testing
