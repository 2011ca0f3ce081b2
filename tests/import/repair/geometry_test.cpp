#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "import/fixtures.hpp"
#include "mesh/formats/gltf/document.hpp"

namespace meshsmith::testing {
namespace {

Import imported(const GlbBuilder& builder, const std::vector<std::string>& options = {}) {
    const Scratch scratch;
    return run_import(scratch.write("in.glb", builder.glb()), options);
}

Surface lopsided_box() {
    return box({1, 2, 3}, {2, 4, 7});
}

/// Bounds in the region's axes, which are glTF's Z, X and Y. They cannot see a lost or reversed face, so the volume
/// too.
void expect_drawn(const Import& result, const Vec3& from, const Vec3& to, float volume) {
    ASSERT_EQ(result.status, 0) << result.text();
    const Surface surface = drawn(converted(result.glb));
    EXPECT_TRUE(has_bounds(surface, from, to, 0.01F));
    EXPECT_NEAR(signed_volume(surface), volume, volume / 100);
}

TEST(Reducing, AScanOverThePolicysLimitIsReducedAndNotRefused) {
    const Scratch scratch;
    const Surface ball = ellipsoid({1, 2, 3}, 128, 64);
    GlbBuilder builder;
    builder.add(ball, "Scan");
    builder.add_node(json(R"({"mesh": 0, "translation": [10, 0, 0]})"));

    for (const std::string_view limit : {R"("triangles": 6000)", R"("fileBytes": 200000)"}) {
        const Import result = imported(
            builder, {"--policy", scratch.write("policy.json", bytes_of(concat(R"({"limits": {)", limit, "}}")))});

        ASSERT_EQ(result.status, 0) << result.text();
        EXPECT_THAT(result.codes(), Contains("triangles_reduced"));
        EXPECT_GT(result.report.root["triangles"].whole_number(), 5000);
        const Surface surface = drawn(converted(result.glb, {.collision = Collision::none, .lod_pixels = 8}));
        EXPECT_TRUE(has_bounds(surface, {-3, -1, -2}, {3, 11, 2}, 0.03F));
        EXPECT_NEAR(signed_volume(surface) / signed_volume(ball), 2, 0.04);
    }
}

Json& first_primitive(GlbBuilder& builder) {
    return builder.document["meshes"].at(0)["primitives"].at(0);
}

std::size_t add_floats(GlbBuilder& builder, const std::vector<float>& values, std::size_t width) {
    return builder.add_accessor(
        bytes_of(values),
        Json::object({{"componentType", 5126}, {"type", concat("VEC", width)}, {"count", values.size() / width}}));
}

TEST(Repair, DracoIsDecodedAndItsDamageRefused) {
    const Surface surface = lopsided_box();
    draco::TriangleSoupMeshBuilder soup;
    soup.Start(static_cast<int>(surface.triangles.size()));
    const int positions = soup.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    for (std::uint32_t face = 0; face < surface.triangles.size(); ++face) {
        const auto corners = at_corners(surface.positions, surface.triangles[face]);
        soup.SetAttributeValuesForFace(positions, draco::FaceIndex(face), &corners[0], &corners[1], &corners[2]);
    }
    draco::EncoderBuffer encoded;
    ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*soup.Finalize(), &encoded).ok());

    GlbBuilder builder;
    builder.add_view(bytes_of(*encoded.buffer()));
    builder.document["accessors"] = json(R"([{"componentType": 5126, "type": "VEC3", "count": 8},
                                             {"componentType": 5121, "type": "SCALAR", "count": 36}])");
    builder.add_mesh({json(R"({"attributes": {"POSITION": 0}, "indices": 1, "extensions":
        {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}})")});
    builder.add_node(json(R"({"mesh": 0})"));
    const Import result = imported(builder);
    expect_drawn(result, {3, 1, 2}, {7, 2, 4}, 8);
    EXPECT_THAT(result.codes(), Contains("geometry_decoded"));
    EXPECT_FALSE(text_of(result.glb).contains("DRACO"));

    builder.document["bufferViews"].at(0)["byteLength"] = 20;
    EXPECT_THAT(imported(builder).codes("refusals"), ElementsAre("draco_compression"));
}

TEST(Repair, MeshoptIsDecodedAndWhatItClaimsIsChecked) {
    const Surface surface{.positions = lopsided_box().positions, .triangles = lopsided_box().triangles};
    const std::size_t vertices = surface.positions.size();
    std::vector<Vec3> filtered(vertices);
    meshopt_encodeFilterExp(filtered.data(), vertices, 12, 15, &surface.positions[0].x, meshopt_EncodeExpSeparate);
    Bytes points(4096);
    points.resize(meshopt_encodeVertexBuffer(points.data(), points.size(), filtered.data(), vertices, 12));
    std::vector<Index> corners;
    for (const Triangle& triangle : surface.triangles) corners.append_range(triangle);

    for (const bool as_triangles : {true, false}) {
        Bytes indices(4096);
        indices.resize(as_triangles ? meshopt_encodeIndexBuffer(indices.data(), indices.size(), corners.data(), 36)
                                    : meshopt_encodeIndexSequence(indices.data(), indices.size(), corners.data(), 36));
        GlbBuilder builder;
        builder.add(surface);
        const char* name = as_triangles ? "EXT_meshopt_compression" : "KHR_meshopt_compression";
        const auto compress = [&](std::size_t view, const Bytes& bytes, Json how) {
            how["buffer"] = 0;
            how["byteOffset"] = builder.binary.size();
            how["byteLength"] = bytes.size();
            builder.add_view(bytes);
            builder.document["bufferViews"].at(view)["buffer"] = 1;
            builder.document["bufferViews"].at(view)["extensions"][name] = std::move(how);
        };
        compress(
            0, points,
            Json::object({{"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}, {"byteStride", 12}, {"count", vertices}}));
        compress(1, indices,
                 Json::object({{"mode", as_triangles ? "TRIANGLES" : "INDICES"}, {"byteStride", 4}, {"count", 36}}));
        builder.document["buffers"].push_back(json(R"({"byteLength": 4096, "uri": "absent-fallback.bin"})"));
        expect_drawn(imported(builder), {3, 1, 2}, {7, 2, 4}, 8);

        Json& extension = builder.document["bufferViews"].at(0)["extensions"][name];
        extension["filter"] = "QUATERNION";
        EXPECT_THAT(imported(builder).codes("refusals"), ElementsAre("invalid_accessor"));
        extension["count"] = std::int64_t{1} << 50;
        EXPECT_THAT(imported(builder).codes("refusals"), ElementsAre("file_too_large"));
    }
}

TEST(Repair, InstancesArePlacedInsideTheirNodeAndCountedFirst) {
    GlbBuilder builder;
    builder.add(lopsided_box());
    Json attributes;
    attributes["TRANSLATION"] = add_floats(builder, {0, 0, 0, 5, 0, 0}, 3);
    attributes["ROTATION"] = add_floats(builder, {0, 0, 0, 1, 0, 1, 0, 0}, 4);
    attributes["SCALE"] = add_floats(builder, {1, 1, 1, 1, 3, 1}, 3);
    Json& node = builder.document["nodes"].at(0);
    node["scale"] = json("[2, 1, 1]");
    node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = attributes;
    const Import result = imported(builder);
    expect_drawn(result, {-7, 2, 2}, {7, 8, 12}, 16 + 48);
    EXPECT_THAT(result.codes(), Contains("instances_expanded"));

    node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
        Json::object({{"SCALE", append(builder.document["accessors"],
                                       json(R"({"componentType": 5126, "type": "VEC3", "count": 4e9})"))}});
    EXPECT_THAT(imported(builder).codes("refusals"), ElementsAre("too_many_nodes"));
}

TEST(Repair, AVertexKeepsItsHeaviestInfluencesThoughTheyComeLast) {
    GlbBuilder builder;
    const Surface surface = lopsided_tetrahedron();
    builder.add(surface);
    const std::size_t vertices = surface.positions.size();
    const std::array<Vec4, 2> weights{Vec4(0.05F, 0.1F, 0.15F, 0.05F), Vec4(0.25F, 0.4F, 0, 0)};
    const std::array<Texel, 2> joints{Texel{0, 1, 2, 3}, Texel{4, 5, 0, 0}};
    for (std::size_t set = 0; set < 2; ++set) {
        const auto add = [&](ByteView bytes, int component) {
            return builder.add_accessor(
                bytes, Json::object({{"componentType", component}, {"type", "VEC4"}, {"count", vertices}}));
        };
        Json& attributes = first_primitive(builder)["attributes"];
        attributes[concat("JOINTS_", set)] = add(bytes_of(std::vector(vertices, joints[set])), 5121);
        attributes[concat("WEIGHTS_", set)] = add(bytes_of(std::vector(vertices, weights[set])), 5126);
    }
    const Import result = imported(builder);
    EXPECT_THAT(result.codes(), Contains("influences_trimmed"));
    EXPECT_THAT(result.text(), HasSubstr("loses 10%"));

    const JsonDocument gltf = result.gltf();
    const JsonView attributes = gltf.root["meshes"].items()[0]["primitives"].items()[0]["attributes"];
    EXPECT_FALSE(attributes["JOINTS_1"].exists() || attributes["WEIGHTS_1"].exists());
    Verdict verdict;
    const auto document = gltf::read_document(result.glb, {1 << 20, 64, 100}, verdict);
    EXPECT_EQ(document->accessors.size(), 6);
    const auto first_of = [&](std::string_view name) {
        return gltf::read_vectors<Vec4>(document->accessors.at(*attributes[name].whole_number()),
                                        std::array{Index{0}})[0];
    };
    EXPECT_EQ(first_of("JOINTS_0"), Vec4(5, 4, 2, 1));
    EXPECT_LT(glm::distance(first_of("WEIGHTS_0"), Vec4(8, 5, 3, 2) / 18.0F), 1e-6);
}

TEST(Repair, FaultsWithOneObviousMendAreMended) {
    GlbBuilder builder;
    builder.add(lopsided_box());
    builder.document["accessors"].at(0)["max"] = json("[1.5, 3, 4]");
    builder.document["nodes"].at(0)["skin"] = -1;
    builder.document["materials"] = Json();
    builder.document.erase("scenes");
    const Import result = imported(builder);
    expect_drawn(result, {3, 1, 2}, {7, 2, 4}, 8);
    EXPECT_THAT(result.codes(), ElementsAre("file_repaired", "bounds_corrected", "file_repaired"));
}

TEST(Repair, ASharedNodeIsCopiedButACycleIsRefused) {
    GlbBuilder builder;
    builder.add(lopsided_box(), "", {}, false);
    builder.add_node(json(R"({"children": [0]})"), false);
    builder.add_node(json(R"({"children": [1]})"));
    builder.add_node(json(R"({"children": [1], "translation": [5, 0, 0]})"));
    expect_drawn(imported(builder), {3, 1, 2}, {7, 7, 4}, 16);
    builder.document["nodes"].at(0)["children"] = json("[1]");
    EXPECT_THAT(imported(builder).codes("refusals"), Contains("invalid_hierarchy"));
}

TEST(Repair, AUnitAndAnAxisAreAppliedByANewRoot) {
    GlbBuilder builder;
    builder.add(lopsided_box());
    builder.document["scenes"].push_back(json(R"({"nodes": [0]})"));
    // Z becomes Y, and Y becomes -Z.
    expect_drawn(imported(builder, {"--unit", "in", "--up", "z"}), Vec3(-4, 1, 3) * 0.0254F, Vec3(-2, 2, 7) * 0.0254F,
                 8 * 0.0254F * 0.0254F * 0.0254F);
}

}  // namespace
}  // namespace meshsmith::testing
