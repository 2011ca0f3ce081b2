#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// A 1 x 2 m rectangle facing +Z, which is +X in a region.
std::vector<Vec3> rectangle() {
    return {{0, 0, 0}, {1, 0, 0}, {1, 2, 0}, {0, 2, 0}};
}

void expect_rectangle(const Bytes& glb) {
    const Surface surface = drawn(converted(glb));
    EXPECT_EQ(surface.triangles.size(), 2);
    EXPECT_TRUE(has_bounds(surface, {0, 0, 0}, {0, 1, 2}));
    // Overlapping or reversed triangles would cover less.
    EXPECT_NEAR(covered_area(surface, {0, 0}, {1, 2}), 2, 0.01);
    for (const Vec3& normal : surface.normals) EXPECT_TRUE(near(normal, {1, 0, 0}));
}

Bytes with_primitive(GlbBuilder& builder, const Json& primitive) {
    builder.add_node(Json::object({{"mesh", builder.add_mesh({primitive})}}));
    return builder.glb();
}

TEST(Gltf, NestedUnevenAndMirroredTransformsKeepBothCopiesOutward) {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron(), "Plain", {}, false);
    builder.add_node(json(R"({"mesh": 0, "scale": [-1, 1, 1]})"), false);
    // A quarter turn about Y takes (x, y, z) to (z, y, -x).
    builder.add_node(json(
        R"({"children": [0, 1], "scale": [1, 2, 4], "rotation": [0, 0.70710678, 0, 0.70710678], "translation": [0, 0, 10]})"));
    const Surface surface = drawn(converted(builder.glb()));

    EXPECT_TRUE(has_bounds(surface, {8, 12, 4}, {12, 28, 8}));
    EXPECT_NEAR(signed_volume(surface), 2 * 8 * 8.0 / 6, 0.01);
    EXPECT_GT(worst_normal_agreement(surface), 0.9999);
    for (const Vec3 corner : {Vec3(8, 12, 4), Vec3(9, 28, 4), Vec3(11, 12, 8), Vec3(12, 12, 4)})
        EXPECT_LT(distance_to(surface, corner), 1e-3);
}

TEST(Gltf, AMatrixIsColumnMajor) {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron());
    builder.document["nodes"].at(0)["matrix"] = json("[0, 1, 0, 0,  -1, 0, 0, 0,  0, 0, 1, 0,  10, 20, 30, 1]");
    EXPECT_TRUE(has_bounds(drawn(converted(builder.glb())), {33, 6, 21}, {37, 8, 22}));
}

TEST(Gltf, StripsFansAndUnindexedListsKeepTheirWinding) {
    const std::vector<Vec3> p = rectangle();
    for (const auto& [mode, positions] :
         {std::pair{4, std::vector{p[0], p[1], p[2], p[0], p[2], p[3]}}, {5, {p[0], p[1], p[3], p[2]}}, {6, p}}) {
        SCOPED_TRACE(mode);
        GlbBuilder builder;
        Json primitive = builder.primitive({.positions = positions});
        primitive["mode"] = mode;
        expect_rectangle(with_primitive(builder, primitive));
    }
}

TEST(Gltf, InterleavedAttributesAndByteIndices) {
    std::vector<Vec3> rows;
    for (const Vec3& position : rectangle()) rows.append_range(std::array{Vec3(0, 0, 1), position});
    GlbBuilder builder;
    builder.add_view(bytes_of(rows));
    builder.document["bufferViews"].at(0)["byteStride"] = 24;
    builder.document["accessors"] = json(R"([
        {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "type": "VEC3", "count": 4, "min": [0, 0, 0], "max": [1, 2, 0]},
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4}])");
    builder.add_accessor(Bytes{0, 1, 2, 2, 3, 0}, json(R"({"componentType": 5121, "type": "SCALAR", "count": 6})"));
    expect_rectangle(with_primitive(builder, json(R"({"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2})")));
}

TEST(Gltf, SparseValuesReplaceZeros) {
    GlbBuilder builder;
    builder.add_view(Bytes{1, 2, 3});
    builder.add_view(ByteView(bytes_of(rectangle())).subspan(12));
    builder.document["accessors"] =
        json(R"([{"componentType": 5126, "type": "VEC3", "count": 4, "min": [0, 0, 0], "max": [1, 2, 0],
        "sparse": {"count": 3, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 1}}}])");
    expect_rectangle(with_primitive(builder, json(R"({"attributes": {"POSITION": 0}, "mode": 6})")));
}

TEST(Gltf, QuantisedAttributesAreNormalisedWithTheirBounds) {
    // -32768 and -32767 both mean -1.
    const std::vector<std::int16_t> positions{-32768, 0, 0, 0, 0, 0, 0, 0, 0, 32767, 0, 0, -32767, 32767, 0, 0};
    GlbBuilder builder;
    builder.document["extensionsUsed"] = json(R"(["KHR_mesh_quantization"])");
    builder.add_accessor(
        bytes_of(positions),
        json(
            R"({"componentType": 5122, "normalized": true, "type": "VEC3", "count": 4, "min": [-32768, 0, 0], "max": [0, 32767, 0]})"));
    builder.document["bufferViews"].at(0)["byteStride"] = 8;
    builder.add_accessor(Bytes{51, 255, 0, 0, 0, 0, 0, 0},
                         json(R"({"componentType": 5121, "normalized": true, "type": "VEC2", "count": 4})"));
    builder.add_mesh({json(R"({"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 6})")});
    builder.add_node(json(R"({"mesh": 0, "translation": [1, 0, 0], "scale": [1, 2, 1]})"));
    expect_rectangle(builder.glb());
    EXPECT_TRUE(
        std::ranges::any_of(drawn(converted(builder.glb())).uvs, [](Vec2 uv) { return near({uv, 0}, {0.2, 1, 0}); }));
}

TEST(Gltf, ADataUriIsInsideTheFile) {
    GlbBuilder builder;
    const Json primitive = builder.primitive({.positions = rectangle()});
    builder.binary.clear();
    builder.document["buffers"].at(0)["uri"] =
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAACAPwAAAEAAAAAAAAAAAAAAAEAAAAAA";
    Json fan = primitive;
    fan["mode"] = 6;
    expect_rectangle(with_primitive(builder, fan));
}

TEST(Gltf, MissingNormalsAreFlatAndMissingUvsStayMissing) {
    // Shared corners would be smoothed if normals were averaged.
    const Surface surface = drawn(converted(glb_of({.positions = {{1, 2, 3}, {2, 2, 3}, {1, 4, 3}, {1, 2, 7}},
                                                    .triangles = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}})));
    EXPECT_GT(worst_normal_agreement(surface), 0.9999);
    EXPECT_THAT(surface.uvs, IsEmpty());
}

TEST(Gltf, LinesAreSkippedWithAWarning) {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron());
    builder.add(lopsided_tetrahedron(), "Wire");
    builder.document["meshes"].at(1)["primitives"].at(0)["mode"] = 1;
    const Conversion conversion = converted(builder.glb());
    EXPECT_EQ(conversion.levels[high].triangles, 4);
    ASSERT_THAT(codes(conversion.warnings), ElementsAre("primitive_skipped"));
    EXPECT_EQ(conversion.warnings[0].where, "\"Wire\" (/meshes/1/primitives/0)");
}

TEST(Gltf, TheDefaultSceneIsUsedOrElseTheFirst) {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron());
    builder.add(box({0, 0, 0}, {1, 2, 3}), "", {}, false);
    builder.document["scenes"].push_back(json(R"({"nodes": [1]})"));
    builder.document["scene"] = 1;
    EXPECT_EQ(converted(builder.glb()).levels[high].triangles, 12);
    builder.document.erase("scene");
    EXPECT_EQ(converted(builder.glb()).levels[high].triangles, 4);
    EXPECT_THAT(codes(check(builder.glb()).warnings), ElementsAre("other_scenes_ignored"));
}

TEST(Gltf, ProxiesAreNotDrawnButCountTowardsTheBox) {
    for (const std::string_view name :
         {"Hut_PHYS", "hut_phys.001", "UCX_Hut_00", "UBX_a", "USP_a", "ucp_a", "Hut-colonly", "Hut-convcolonly.002"}) {
        GlbBuilder builder;
        builder.add(lopsided_tetrahedron(), "Hut-col");
        builder.add(box({0, 0, 0}, {3, 5, 9}), name);
        const Conversion conversion = converted(builder.glb());
        EXPECT_TRUE(has_bounds(drawn(conversion), {3, 1, 2}, {7, 2, 4})) << name;
        EXPECT_EQ(conversion.box.extent, DVec3(9, 3, 5)) << name;
    }
}

TEST(Gltf, AModelFarFromItsOriginKeepsItsPrecision) {
    GlbBuilder builder;
    builder.add(box({0, 0, 0}, {0.1, 0.2, 0.3}));
    builder.document["nodes"].at(0)["translation"] = json("[6378137, 0, 0]");  // Floats step by 0.5 there.
    Conversion conversion = converted(builder.glb());
    EXPECT_NEAR(conversion.box.center.y, 6378137.05, 1e-6);
    conversion.box.center = DVec3(0);
    EXPECT_NEAR(signed_volume(drawn(conversion)), 0.006, 1e-6);
}

}  // namespace
}  // namespace meshsmith::testing
