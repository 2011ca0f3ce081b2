// Checks against other people's readers, with the viewer's rules applied here by hand.

#include "support/pictures.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

template <typename Vector>
std::vector<Vector> vectors(JsonView flat) {
    const std::vector<JsonView> numbers = flat.items();
    std::vector<Vector> result(numbers.size() / Vector::length());
    for (std::size_t i = 0; i < numbers.size(); ++i)
        result[i / Vector::length()][static_cast<int>(i % Vector::length())] =
            static_cast<float>(numbers[i].number().value());
    return result;
}

/// A face as node-metaverse decodes it: in the unit box, with V upward.
Surface stored_face(JsonView face) {
    Surface surface{.positions = vectors<Vec3>(face["positions"]),
                    .normals = vectors<Vec3>(face["normals"]),
                    .uvs = vectors<Vec2>(face["uvs"])};
    for (const glm::uvec3 corners : vectors<Vec3>(face["indices"]))
        surface.triangles.push_back({corners.x, corners.y, corners.z});
    return surface;
}

Surface stored_high_level(const Conversion& conversion) {
    return stored_face(ask_oracle("mesh", {conversion.renditions[0].bytes}).root.items()[0]["high_lod"].items()[0]);
}

TEST(Oracle, AModelStandsUpFacesForwardAndIsNotMirrored) {
    // The tetrahedron's edges along glTF's left, up and forward are 1, 2 and 4 m, and each corner
    // has its own UV. Any other up, yaw or mirror moves a UV to another corner of the unit box.
    const Conversion conversion = converted(glb_of(lopsided_tetrahedron()));
    EXPECT_EQ(conversion.scale, DVec3(4, 1, 2));
    EXPECT_EQ(conversion.box.center, DVec3(5, 1.5, 3));
    const Surface stored = stored_high_level(conversion);
    const std::vector<std::pair<Vec3, Vec2>> corners{{{-0.5, -0.5, -0.5}, {0.1, 0.8}},
                                                     {{-0.5, 0.5, -0.5}, {0.9, 0.7}},    // Left is +Y.
                                                     {{-0.5, -0.5, 0.5}, {0.2, 0.3}},    // Up is +Z.
                                                     {{0.5, -0.5, -0.5}, {0.6, 0.05}}};  // Forward is +X.
    ASSERT_EQ(stored.positions.size(), 12);
    for (std::size_t i = 0; i < 12; ++i)
        EXPECT_TRUE(std::ranges::any_of(corners, [&](const auto& corner) {
            return near(stored.positions[i], corner.first) && near({stored.uvs[i], 0}, {corner.second, 0});
        }));
    EXPECT_NEAR(signed_volume(stored), 1.0 / 6, 1e-4);
}

TEST(Oracle, NormalsAreStoredInTheUnitBoxsSpace) {
    // In its unit box a stretched sphere is a sphere again, so each normal points along its position.
    const Surface stored = stored_high_level(converted(glb_of(ellipsoid({4, 1, 0.5}, 16, 8))));
    ASSERT_GT(stored.normals.size(), 100);
    for (std::size_t i = 0; i < stored.normals.size(); ++i)
        EXPECT_TRUE(near(stored.normals[i], stored.positions[i] * 2.0F));
}

TEST(Oracle, EveryLevelAndTheHullOfTheExampleDecodeAlike) {
    const Conversion conversion = converted(read_bytes(source_path("examples/gatehouse.glb")), {.lod_pixels = 2});
    const JsonDocument theirs = ask_oracle("mesh", {conversion.renditions[0].bytes});
    const JsonView mesh = theirs.root.items()[0];
    for (std::size_t level = 0; level < level_count; ++level) {
        const Surfaces ours = drawn_faces(conversion, level);
        const std::vector<JsonView> faces = mesh[slmesh::level_keys[level]].items();
        ASSERT_EQ(faces.size(), 3);
        for (std::size_t i = 0; i < faces.size(); ++i) {
            const Surface stored = stored_face(faces[i]);
            ASSERT_EQ(stored.triangles, ours[i].triangles);
            for (std::size_t v = 0; v < stored.positions.size(); ++v)
                EXPECT_TRUE(near(DVec3(stored.positions[v]) * conversion.box.extent + conversion.box.center,
                                 ours[i].positions[v]));
        }
    }
    EXPECT_EQ(vectors<Vec3>(mesh["hull"]).size(), decoded(conversion.renditions[0].bytes).bounding_hull.size());
}

TEST(Oracle, TheKhronosValidatorPassesEveryGlbWritten) {
    std::vector<Bytes> files{read_bytes(source_path("examples/gatehouse.glb"))};
    Surface bare = sheet(1, 1, [](Vec2 uv) { return Vec3(uv, 0); });
    bare.uvs.clear();
    for (const Bytes& glb : {files[0], glb_of(bare), glb_of(lopsided_tetrahedron())})
        files.push_back(converted(converted(glb).renditions[0].bytes).renditions[0].bytes);
    const JsonDocument errors = ask_oracle("gltf", files);
    EXPECT_EQ(errors.root.copy().compact(), "[[],[],[],[]]");
}

TEST(Oracle, TwoMaterialsWithEverySlotFilledAreBoundToTheirFaces) {
    const auto using_texture = [](std::string_view map) {
        return concat(R"({"emissiveFactor": [1, 1, 1], "emissiveTexture": )", map, R"(, "normalTexture": )", map,
                      R"(, "occlusionTexture": )", map, R"(, "pbrMetallicRoughness": {"baseColorTexture": )", map,
                      R"(, "metallicRoughnessTexture": )", map, "}}");
    };
    const std::vector pictures{chart(), landscape({64, 64})};
    GlbBuilder builder = textured_quad(using_texture(R"({"index": 0})"), pictures);
    builder.add(lopsided_tetrahedron(), "",
                append(builder.document["materials"], json(using_texture(R"({"index": 1})"))));
    const Conversion conversion = converted(builder.glb());

    const JsonDocument manifest = parse_json(conversion.manifest).value();
    const std::vector<JsonView> faces = manifest.root["parts"].items().at(0)["faces"].items();
    ASSERT_EQ(faces.size(), 2);
    for (std::size_t face = 0; face < 2; ++face) {
        const JsonDocument theirs =
            ask_oracle("material", {rendition_with_id(conversion, faces[face]["material"].text().value())});
        const JsonView asset = theirs.root.items()[0];
        EXPECT_EQ(asset["type"].text(), "GLTF 2.0");
        EXPECT_EQ(asset["version"].text(), "1.1");
        const std::vector<JsonView> images = asset["data"]["images"].items();
        EXPECT_EQ(images.size(), 3);
        for (const JsonView& image : images)
            EXPECT_TRUE(check(rendition_with_id(conversion, image["uri"].text().value())).accepted());
        EXPECT_EQ(faces[face]["fallback"]["texture"].text(), images.at(0)["uri"].text());
        EXPECT_TRUE(ViewerMaterial(conversion, face).texture("baseColorTexture").texels == pictures[face].texels);
    }
}

TEST(Oracle, TheValidatorWouldNoticeAFault) {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron());
    builder.document["accessors"].at(0)["max"] = json("[2, 4, 6]");
    EXPECT_THAT(ask_oracle("gltf", {builder.glb()}).root.copy().compact(), HasSubstr("ACCESSOR_MAX_MISMATCH"));
}

}  // namespace
}  // namespace meshsmith::testing
