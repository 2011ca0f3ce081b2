#include <map>
#include <random>

#include "base/base64.hpp"
#include "import/fixtures.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/image/header.hpp"
#include "support/image_files.hpp"

namespace meshsmith::testing {
namespace {

/// Noise does not compress, so a file's size follows its area.
Picture noise(PixelSize size) {
    std::minstd_rand random(size.width);
    Picture picture = filled_picture(size, {0, 0, 0, 255});
    for (Texel& texel : picture.texels)
        for (std::size_t k = 0; k < 3; ++k) texel[k] = static_cast<std::uint8_t>(random() >> 8);
    return picture;
}

/// Its material uses texture 0 for colour and texture 1 for glow. The test supplies images 0 and 1.
GlbBuilder textured() {
    GlbBuilder builder;
    builder.document["materials"].push_back(json(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
                                                "emissiveTexture": {"index": 1}, "emissiveFactor": [1, 1, 1]})"));
    builder.document["textures"] = json(R"([{"source": 0}, {"source": 1}])");
    builder.add(lopsided_tetrahedron(), "Thing", 0);
    return builder;
}

Import embedded(const GlbBuilder& builder, std::string_view policy = R"({"limits": {}})") {
    const Scratch scratch;
    return run_import(scratch.write("in.glb", builder.glb()), {"--policy", scratch.write("policy", bytes_of(policy))});
}

std::string text(JsonView value) {
    return value.copy().compact();
}

ByteView image_of(const Import& result, std::size_t index) {
    const JsonDocument gltf = result.gltf();
    const JsonView image = gltf.root["images"].items().at(index);
    const JsonView view = gltf.root["bufferViews"].items().at(image["bufferView"].whole_number().value());
    return gltf::split_glb(result.glb)
        ->binary.subspan(view["byteOffset"].whole_number().value(), view["byteLength"].whole_number().value());
}

TEST(Repair, AGlbThatNeedsNothingComesBackByteForByte) {
    GlbBuilder builder = textured();
    builder.add_image(image::encode_png(noise({4, 2})));
    builder.document["images"].push_back(
        Json::object({{"uri", "data:image/png;base64," + encode_base64(image::encode_png(noise({2, 4})))}}));
    builder.add_view(bytes_of("unused"));
    EXPECT_EQ(embedded(builder).glb, builder.glb());

    // Under this limit the data URI is a fault.
    builder.document["images"].at(1)["uri"] = "data:;base64," + encode_base64(image::encode_png(noise({64, 64})));
    EXPECT_EQ(embedded(builder, R"({"limits": {"jsonBytes": 5000}})").status, 0);
}

TEST(Repair, AGltfIsPackedAlikeInEveryEncodingAndOnlyOnce) {
    const Scratch scratch;
    GlbBuilder builder = textured();
    const Bytes png = image::encode_png(noise({4, 2}));
    const Bytes jpeg = jpeg_file(noise({8, 8}), false);
    scratch.write("my mesh.bin", builder.binary);
    scratch.write("a b.png", png);
    builder.document["buffers"].at(0)["uri"] = "my%20mesh.bin";
    builder.document["buffers"].push_back(
        Json::object({{"byteLength", jpeg.size()}, {"uri", "data:;base64," + encode_base64(jpeg)}}));
    const std::size_t view =
        append(builder.document["bufferViews"], Json::object({{"buffer", 1}, {"byteLength", jpeg.size()}}));
    builder.document["images"].push_back(json(R"({"uri": "a%20b.png"})"));
    builder.document["images"].push_back(Json::object({{"bufferView", view}, {"mimeType", "image/png"}}));
    builder.document["asset"]["generator"] = "Lathe";
    const std::string extras = R"({"exact":0.30000000000000004,"none":null,"extensions":{"MY_own":-1}})";
    builder.document["extras"] = json(extras);

    const std::string plain = builder.document.pretty();
    const Import result = run_import(scratch.write("plain.gltf", bytes_of(plain)));
    const JsonDocument gltf = result.gltf();
    EXPECT_EQ(text(gltf.root["extras"]), extras);
    EXPECT_THAT(text(gltf.root["asset"]["generator"]), ::testing::MatchesRegex("\"meshsmith/.* from Lathe\""));
    EXPECT_TRUE(std::ranges::equal(image_of(result, 0), png));
    EXPECT_TRUE(std::ranges::equal(image_of(result, 1), jpeg));
    EXPECT_EQ(gltf.root["images"].items()[1]["mimeType"].text(), "image/jpeg");
    EXPECT_EQ(text(ask_oracle("gltf", {result.glb}).root), "[[]]");
    EXPECT_EQ(run_import(scratch.write("again.glb", result.glb)).glb, result.glb);

    std::string windows = "\xef\xbb\xbf";
    std::string wide = "\xff\xfe";
    for (const char letter : plain) {
        windows += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
        wide += {letter, '\0'};
    }
    for (const std::string& variant : {windows, wide})
        EXPECT_EQ(run_import(scratch.write("variant.gltf", bytes_of(variant))).glb, result.glb);
}

TEST(Repair, AMissingBufferIsRefusedByName) {
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron());
    builder.document["buffers"].at(0)["uri"] = "gone.bin";
    const Import result = embedded(builder);
    EXPECT_THAT(result.codes("refusals"), ElementsAre("side_file_missing"));
    EXPECT_THAT(result.text(), HasSubstr("gone.bin"));
}

TEST(Repair, AMaterialDoesWithoutAMissingImageAndKeepsItsOthers) {
    // The first is lost, so the second's references must move.
    GlbBuilder builder = textured();
    builder.document["images"].push_back(json(R"({"uri": "gone.png"})"));
    builder.add_image(image::encode_png(noise({4, 2})));
    const Import result = embedded(builder);
    const JsonDocument gltf = result.gltf();
    EXPECT_THAT(result.codes(), Contains("texture_missing"));
    EXPECT_EQ(text(gltf.root["materials"]),
              R"([{"pbrMetallicRoughness":{},"emissiveTexture":{"index":0},"emissiveFactor":[1,1,1]}])");
    EXPECT_EQ(text(gltf.root["textures"]), R"([{"source":0}])");
}

TEST(Repair, OtherImageFormatsAreRecodedOrGiveWayToTheirFallback) {
    GlbBuilder builder = textured();
    const Bytes tga{0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 30, 20, 10};
    builder.add_image(tga);
    builder.add_image(image::encode_png(noise({4, 2})));
    builder.add_image(bytes_of("\xabKTX 20\xbb\r\n\x1a\n and its levels"));
    builder.document["textures"].at(1)["extensions"] = json(R"({"KHR_texture_basisu": {"source": 2}})");
    const Import result = embedded(builder);
    EXPECT_THAT(result.codes(), ::testing::IsSupersetOf({"image_recoded", "extension_removed"}));
    EXPECT_THAT(image::decode_png(image_of(result, 0))->texels, ElementsAre(Texel{10, 20, 30, 255}));
    EXPECT_EQ(text(result.gltf().root["textures"]), R"([{"source":0},{"source":1}])");
    EXPECT_FALSE(text_of(result.glb).contains("KTX"));
}

TEST(Repair, ImagesAreBroughtWithinThePolicy) {
    GlbBuilder builder = textured();
    builder.add_image(image::encode_png(noise({256, 128})));
    builder.add_image(jpeg_file(noise({40, 80}), false));

    const Import narrow = embedded(builder, R"({"limits": {"imageSide": 64}})");
    EXPECT_EQ(image::declared_size(image_of(narrow, 0)), (PixelSize{64, 32}));
    EXPECT_EQ(image::declared_size(image_of(narrow, 1)), (PixelSize{32, 64}));
    EXPECT_EQ(image::media_type(image_of(narrow, 1)), image::jpeg_type);

    const Import light = embedded(builder, R"({"limits": {"fileBytes": 50000}})");
    EXPECT_THAT(light.codes(), Contains("image_reduced"));
    EXPECT_EQ(image::declared_size(image_of(light, 0)), (PixelSize{128, 64}));
    EXPECT_EQ(image::declared_size(image_of(light, 1)), (PixelSize{40, 80}));

    EXPECT_EQ(image::media_type(image_of(embedded(builder, R"({"imageTypes": ["image/jpeg"]})"), 0)), image::jpeg_type);
}

TEST(Repair, ExtensionsOutsideThePolicyGoAndAVrmKeepsItsHumanoid) {
    for (const auto& [source, bones] :
         {std::pair{"VRM", R"([{"bone": "hips", "node": 1}, {"bone": "jaw", "node": -1}])"},
          std::pair{"VRMC_vrm", R"({"hips": {"node": 1}, "jaw": {"node": 9}})"}}) {
        GlbBuilder builder;
        builder.add(lopsided_tetrahedron(), "Body", builder.add_material("Skin", 1));
        builder.add_node(json(R"({"extensions": {"KHR_lights_punctual": {"light": 0}}})"));
        builder.document["materials"].at(0)["extensions"] = json(R"({"ACME_toon": {}, "KHR_materials_unlit": {}})");
        builder.document["extensions"][source] =
            json(concat(R"({"meta": {"author": "Ann"}, "humanoid": {"humanBones": )", bones, "}}"));
        builder.document["extensionsUsed"] = builder.document["extensionsRequired"] = Json::array({source});

        const Import result = embedded(builder);
        const JsonDocument gltf = result.gltf();
        EXPECT_THAT(result.codes(), Contains("extension_removed").Times(3));
        EXPECT_EQ(text(gltf.root["extras"]), concat(R"({"meshsmithHumanoid":{"version":1,"source":")", source,
                                                    R"(","bones":{"hips":1}},"meshsmithVrmMeta":{"author":"Ann"}})"));
        EXPECT_EQ(text(gltf.root["extensionsUsed"]), R"(["KHR_materials_unlit"])");
        EXPECT_FALSE(gltf.root["extensionsRequired"].exists());
    }
}

TEST(Repair, TheCorpusImportsWithoutValidatorErrors) {
    const std::vector<std::string> files = corpus_files("glb", ".glb");
    if (files.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    const std::map<std::string, std::uint64_t> triangles{{"refuse-draco.glb", 3170},
                                                         {"refuse-meshopt.glb", 12},
                                                         {"refuse-vendor-extension.glb", 12},
                                                         {"refuse-external-uri.glb", 946},
                                                         {"refuse-ktx2-undeclared.glb", 10203},
                                                         {"gpu-instancing.glb", 1500}};
    std::vector<Bytes> results;
    for (const std::string& file : files) {
        const auto expected = triangles.find(file.substr(file.rfind('/') + 1));
        if (expected == triangles.end()) continue;
        const Import result = run_import(file);
        EXPECT_EQ(result.report.root["triangles"].whole_number(), expected->second) << result.text();
        results.push_back(result.glb);
    }
    EXPECT_EQ(text(ask_oracle("gltf", results).root), "[[],[],[],[],[],[]]");
}

}  // namespace
}  // namespace meshsmith::testing
