// The shape that each format's file shows in its own program.
#include "import/formats/model_files.hpp"

namespace meshsmith::testing {
namespace {

Surface fbx_shape(const std::map<std::string, std::string>& properties) {
    return shape_of(imported("a.fbx", fbx(fbx_model(2, "a", "Mesh", properties), {"2,0", "1,2"})));
}

TEST(FbxGeometry, RotationSettingsCountOnlyWhileTheyAreActive) {
    // A quarter turn about X takes the corner at z = 4 to y = -4, and that at y = 2 to z = 2.
    const std::pair<std::string, std::string> turn{"PreRotation", "90,0,0"};
    EXPECT_TRUE(has_bounds(fbx_shape({turn, {"RotationActive", "1"}}), {0, 0, -4}, {2, 1, 0}));
    EXPECT_TRUE(has_bounds(fbx_shape({turn, {"RotationActive", "0"}}), Vec3(0), {4, 1, 2}));
    EXPECT_TRUE(
        has_bounds(fbx_shape({turn, {"RotationActive", "1"}, {"RotationSpaceForLimitOnly", "1"}}), Vec3(0), {4, 1, 2}));
}

TEST(FbxGeometry, TheRotationOrderIsFollowed) {
    // X and then Z leave the corners at y = 1, z = 2 and x = 4. Z and then X leave them at z = 1, x = -2 and y = -4.
    const std::pair<std::string, std::string> turn{"Lcl Rotation", "90,0,90"};
    EXPECT_TRUE(has_bounds(fbx_shape({turn, {"RotationOrder", "0"}}), Vec3(0), {2, 4, 1}));
    EXPECT_TRUE(has_bounds(fbx_shape({turn, {"RotationOrder", "5"}}), {0, -2, -4}, {1, 0, 0}));
}

TEST(FbxGeometry, StoredBlendShapeWeightsAreApplied) {
    // Three quarters of the way is halfway from the first shape, 1 m along, to the second, 5 m along.
    const auto shape = [](int id, int metres) {
        return concat("Geometry: ", id, R"(, "Geometry::", "Shape" { Indexes: *1 { a: 3 } Vertices: *3 { a: 0,0,)",
                      metres, " } }\n");
    };
    const std::string objects = concat(
        fbx_model(2, "a", "Mesh"), "Deformer: 3, \"Deformer::\", \"BlendShape\" {\n}\n",
        R"(Deformer: 4, "SubDeformer::", "BlendShapeChannel" { DeformPercent: 75 FullWeights: *2 { a: 50,100 } })",
        "\n", shape(5, 1), shape(6, 5));
    EXPECT_TRUE(has_bounds(shape_of(imported("a.fbx", fbx(objects, {"2,0", "1,2", "3,1", "4,3", "5,4", "6,4"}))),
                           Vec3(0), {7, 1, 2}));
}

TEST(FbxGeometry, VerticesWithoutWeightsStayWhenTheSkeletonMoves) {
    // Only the corner at z = 4 follows the bone, which has moved 3 along Z since it was bound.
    const std::string objects =
        concat(fbx_model(2, "a", "Mesh"), fbx_model(3, "bone", "LimbNode", {{"Lcl Translation", "0,0,3"}}),
               "Deformer: 4, \"Deformer::\", \"Skin\" {\n}\n",
               R"(Deformer: 5, "SubDeformer::", "Cluster" { Indexes: *1 { a: 3 } Weights: *1 { a: 1 } })", "\n");
    const Import result = imported("a.fbx", fbx(objects, {"2,0", "3,0", "1,2", "4,1", "5,4", "3,5"}));
    EXPECT_TRUE(has_bounds(drawn(converted(result.glb, {.rig = Rig::rest_pose})), Vec3(0), {7, 1, 2}));
}

TEST(FbxGeometry, UvsAreReadInEveryMapping) {
    for (const std::string_view mapping : {"ByVertex", "ByVertice", "ByControlPoint", "ByPolygonVertex"}) {
        const std::string layer =
            concat(R"(LayerElementUV: 0 { MappingInformationType: ")", mapping,
                   R"(" ReferenceInformationType: "Direct" UV: *8 { a: 0,0,0,0,0.5,0.25,0,0 } })", "\n");
        const Import result = imported("a.fbx", fbx(fbx_model(2, "a", "Mesh"), {"2,0", "1,2"}, 100, "", layer));
        const std::vector<Vec3> positions = attribute<Vec3>(result, "POSITION");
        const std::vector<Vec2> uvs = attribute<Vec2>(result, "TEXCOORD_0");
        for (std::size_t i = 0; i < uvs.size(); ++i)
            EXPECT_EQ(uvs[i], positions[i].y == 2 ? Vec2(0.5, 0.75) : Vec2(0, 1)) << mapping;
    }
}

TEST(FbxGeometry, VersionSixIsRead) {
    const Import result = imported("a.fbx", R"(; FBX 6.1.0 project file
        FBXHeaderExtension: { FBXVersion: 6100 }
        Objects: {
          Model: "Model::Wedge", "Mesh" { Properties60: { Property: "Lcl Scaling", "Lcl Scaling", "A+",100,200,100 }
            Vertices: 0,0,0,1,0,0
            ,0,2,0,0,0,4
            PolygonVertexIndex: 0,2,-2,0,1,-4,0,3,-3,1,2,-4 }
          Material: "Material::Red", "" { Properties60: { Property: "DiffuseColor", "ColorRGB", "",1,0,0 } } }
        Connections: { Connect: "OO", "Model::Wedge", "Model::Scene"
          Connect: "OO", "Material::Red", "Model::Wedge" })");
    EXPECT_TRUE(has_bounds(shape_of(result), Vec3(0), {4, 1, 4}));
    EXPECT_EQ(colour_of(result), Vec4(1, 0, 0, 1));
}

/// A binary record, as a big-endian machine wrote it. `start` is its place in the file.
Bytes big_endian_record(
    std::size_t start, std::string_view name, std::uint32_t count, ByteView values,
    const std::function<Bytes(std::size_t)>& children = [](std::size_t) { return Bytes(); }) {
    const std::size_t own = 13 + name.size() + values.size();
    const Bytes inner = children(start + own);
    Bytes record;
    for (const std::size_t field : {start + own + inner.size(), std::size_t{count}, values.size()})
        append_big(record, static_cast<std::uint32_t>(field));
    record.push_back(static_cast<std::uint8_t>(name.size()));
    for (const ByteView part : {bytes_of(name), values, ByteView(inner)}) append(record, part);
    return record;
}

TEST(FbxGeometry, ABigEndianFileIsRead) {
    const auto texts = [](std::initializer_list<std::string_view> all) {
        Bytes values;
        for (const std::string_view text : all) {
            values.push_back('S');
            append_big(values, static_cast<std::uint32_t>(text.size()));
            append(values, bytes_of(text));
        }
        return values;
    };
    const auto array = [](std::initializer_list<std::int32_t> numbers) {
        Bytes values{'i'};
        for (const std::size_t field : {numbers.size(), 0UZ, 4 * numbers.size()})
            append_big(values, static_cast<std::uint32_t>(field));
        for (const std::int32_t number : numbers) append_big(values, number);
        return values;
    };
    Bytes file(std::from_range, std::string_view("Kaydara FBX Binary  \0\x1a\1\0\0\x17\xd4", 27));
    append(file, big_endian_record(file.size(), "Objects", 0, {}, [&](std::size_t objects) {
               return big_endian_record(objects, "Model", 2, texts({"Model::a", "Mesh"}), [&](std::size_t model) {
                   Bytes both = big_endian_record(model, "Vertices", 1, array({0, 0, 0, 100, 0, 0, 0, 200, 400}));
                   append(both, big_endian_record(model + both.size(), "PolygonVertexIndex", 1, array({0, 1, -3})));
                   return both;
               });
           }));
    append(file, big_endian_record(file.size(), "Connections", 0, {}, [&](std::size_t start) {
               return big_endian_record(start, "Connect", 3, texts({"OO", "Model::a", "Model::Scene"}));
           }));
    EXPECT_TRUE(has_bounds(shape_of(imported("a.fbx", text_of(file))), Vec3(0), {4, 1, 2}));
}

TEST(ModelUnits, AnOpeningCommentGivesTheUnitAndAxis) {
    const auto with_comment = [](std::string_view comment) {
        return shape_of(imported("a.obj", concat(comment, "\n", obj_shape)));
    };
    EXPECT_TRUE(
        has_bounds(with_comment("# Exported from SketchUp\n# File units = feet"), Vec3(0), Vec3(4, 1, 2) * 0.3048F));
    const std::string tall = "v 0 0 0\nv 100 0 0\nv 0 200 400\nf 1 2 3\n";
    EXPECT_TRUE(has_bounds(shape_of(imported("a.obj", "# Object Export From Tinkercad\n" + tall)), {-0.2, 0, 0},
                           {0, 0.1, 0.4}));
    // Maya's comment is believed only where it gives a likely size.
    constexpr std::string_view maya = "# This file uses centimeters as units for non-parametric coordinates.\n";
    EXPECT_TRUE(has_bounds(shape_of(imported("a.obj", concat(maya, tall))), Vec3(0), {4, 1, 2}));
    EXPECT_TRUE(has_bounds(with_comment(maya), Vec3(0), {4, 1, 2}));
}

TEST(ModelPrecision, OffsetsThatCancelOrLeadFarAwayLoseNoDetail) {
    // Floats step by 8 m at a hundred million.
    const auto far_node = [](std::string_view outer, std::string_view inner) {
        return dae("", concat("<node><translate>", outer, "</translate><node><translate>", inner,
                              R"(</translate><instance_geometry url="#g"/></node></node>)"));
    };
    EXPECT_TRUE(
        has_bounds(shape_of(imported("a.dae", far_node("100000003 0 0", "-100000000 0 0"))), {0, 3, 0}, {4, 4, 2}));
    const Import far = imported("a.dae", far_node("100000003 0 0", "0 0 0"));
    EXPECT_TRUE(has_bounds(shape_of(far), {0, 3, 0}, {4, 4, 2}));
    EXPECT_THAT(far.codes(), ElementsAre("file_repaired"));
}

TEST(DaeGeometry, MorphsAreAppliedAndHiddenNodesLeftOut) {
    std::string text =
        dae("", R"(<node name="a"><instance_controller url="#c"/></node><node name="b"><scale>9 9 9</scale>
        <instance_geometry url="#g"/><extra><technique><visibility>0</visibility></technique></extra></node>)");
    text.insert(text.find("</library_geometries>"),
                R"(<geometry id="t"><mesh><source id="q"><float_array>0 0 0 1 0 0 0 2 0 0 0 8
        </float_array></source><vertices><input semantic="POSITION" source="#q"/></vertices></mesh></geometry>)");
    text.insert(text.find("<library_visual"),
                R"(<library_controllers><controller id="c"><morph source="#g"><source id="n">
        <IDREF_array>t</IDREF_array></source><source id="w"><float_array>0.25</float_array></source><targets>
        <input semantic="MORPH_TARGET" source="#n"/><input semantic="MORPH_WEIGHT" source="#w"/></targets></morph></controller></library_controllers>)");
    EXPECT_TRUE(has_bounds(shape_of(imported("a.dae", text)), Vec3(0), {5, 1, 2}));
}

TEST(DaeGeometry, ATransformThatIsNotANumberMattersOnlyAboveAMesh) {
    const std::string view = "<node name='view'><matrix>nan 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix>";
    EXPECT_THAT(node_names(imported("a.dae", dae("", concat(view, "<node/></node>", dae_node)))), ElementsAre("a b"));
    EXPECT_THAT(imported("a.dae", dae("", concat(view, dae_node, "</node>"))).text(), HasSubstr("not a number"));
}

TEST(DaeGeometry, ANodeThatContainsItselfIsRefused) {
    EXPECT_THAT(imported("a.dae", dae("", R"(<node id="n"><instance_node url="#n"/><instance_node url="#n"/></node>)"))
                    .codes("refusals"),
                ElementsAre("import_failed"));
}

TEST(ObjGeometry, ABackslashContinuesOnlyALineOfNumbers) {
    // The name is Japanese, in Shift-JIS, and its last byte is that of a backslash.
    const Import result = imported("a.obj", "v 0 0 0\nv 1 \\\r\n 0 0\nv 0 2 4\nusemtl \x95\x5c\nf 1 2 \\\n3\n");
    EXPECT_TRUE(has_bounds(shape_of(result), Vec3(0), {4, 1, 2}));
}

TEST(PlyGeometry, EveryEncodingGivesTheSameModel) {
    const auto header = [](std::string_view format) {
        return concat("ply\nformat ", format,
                      " 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty double z\n"
                      "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n"
                      "property list uchar short vertex_indices\nend_header\n");
    };
    const Import text = imported("a.ply", header("ascii") + "0 0 0 255 0 0\n1 0 0 255 0 0\n0 2 4 255 0 0\n3 0 1 2\n");
    EXPECT_TRUE(has_bounds(shape_of(text), Vec3(0), {4, 1, 2}));
    using Shorts = std::array<std::uint16_t, 4>;
    EXPECT_EQ(attribute<Shorts>(text, "COLOR_0").at(0), (Shorts{65535, 0, 0, 65535}));
    for (const bool is_big : {false, true}) {
        Bytes file(std::from_range, header(is_big ? "binary_big_endian" : "binary_little_endian"));
        const auto put = [&](auto number) { is_big ? append_big(file, number) : append_little(file, number); };
        for (const Vec3 at : {Vec3(0), Vec3(1, 0, 0), Vec3(0, 2, 4)}) {
            put(at.x);
            put(at.y);
            put(double{at.z});
            append(file, Bytes{255, 0, 0});
        }
        file.push_back(3);
        for (std::int16_t index = 0; index < 3; ++index) put(index);
        EXPECT_EQ(imported("a.ply", text_of(file)).glb, text.glb);
        EXPECT_THAT(imported("a.ply", text_of(file).substr(0, file.size() - 1)).codes("refusals"),
                    ElementsAre("import_failed"));
    }
}

TEST(PlyGeometry, APointCloudIsNamed) {
    const Import result = imported(
        "a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float f_dc_0\nend_header\n1 2\n");
    EXPECT_THAT(result.codes("refusals"), ElementsAre("no_triangles"));
    EXPECT_THAT(result.text(), HasSubstr("point cloud"));
}

TEST(DenseScans, AnStlSharesItsVertices) {
    // Shaded flat, its 51,200 triangles would take 84 bytes each.
    constexpr int side = 160;
    const auto at = [](int x, int y) { return Vec3(x, y, std::sin(0.3 * x) * std::cos(0.2 * y)) / 100.0F; };
    Bytes stl(80);
    append_little(stl, std::uint32_t{2 * side * side});
    for (int cell = 0; cell < side * side; ++cell) {
        const int x = cell % side;
        const int y = cell / side;
        for (const auto& facet : {std::array{Vec3(0), at(x, y), at(x + 1, y), at(x + 1, y + 1)},
                                  std::array{Vec3(0), at(x, y), at(x + 1, y + 1), at(x, y + 1)}}) {
            append_little(stl, facet);
            append_little(stl, std::uint16_t{0});
        }
    }
    const Import result = imported("scan.stl", text_of(stl));
    EXPECT_EQ(attribute<Vec3>(result, "POSITION").size(), (side + 1) * (side + 1));
    EXPECT_LT(result.glb.size(), 20U * 2 * side * side);
}

}  // namespace
}  // namespace meshsmith::testing
