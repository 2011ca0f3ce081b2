#include "mesh/formats/llsd/binary.hpp"
#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

constexpr std::string_view id = "2c7e7332-3717-5f4e-8f22-6ee9da5275fb";

std::string document_with(std::string_view material, std::string_view uri = id) {
    return concat(R"({"asset":{"version":"2.0"},"images":[{"uri":")", uri,
                  R"("}],"textures":[{"source":0}],"materials":[)", material, "]}");
}

std::string binary_asset(const std::string& data, const llsd::Value& version = {std::string("1.1")}) {
    const llsd::Map envelope{{"data", {data}}, {"type", {std::string("GLTF 2.0")}}, {"version", version}};
    return concat("<?llsd/BINARY?>\n", text_of(llsd::format_binary({envelope})), std::string_view("\0", 1));
}

std::string gltf_of(const std::string& asset) {
    return parse_json(text_of(converted(bytes_of(asset)).renditions.at(0).bytes)).value().root.copy().compact();
}

TEST(SlMaterial, IsWrittenAsAViewerReadsIt) {
    const std::string map =
        R"({"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2], "offset": [0.123456789, 0.987654321], "rotation": 1}}})";
    const ViewerMaterial material(converted(
        textured_quad(concat(R"({"emissiveFactor": [1, 1, 1], "emissiveTexture": )", map, R"(, "normalTexture": )", map,
                             R"(, "pbrMetallicRoughness": {"baseColorTexture": )", map,
                             R"(, "metallicRoughnessTexture": )", map, "}}"),
                      {chart()})
            .glb()));
    const std::string asset(text_of(rendition_with_id(material.conversion(), material.conversion().looks[0].material)));
    EXPECT_TRUE(asset.starts_with("<? LLSD/Binary ?>\n{"));
    EXPECT_THAT(asset, HasSubstr(R"("rotation":1.0,"scale":[2.0,2.0])"));
    EXPECT_LT(asset.size(), 2048);
}

TEST(SlMaterial, ReadsInAllThreeFormsOfLlsd) {
    const std::string data =
        document_with(R"({"pbrMetallicRoughness":{"roughnessFactor":0.5,"metallicRoughnessTexture":{"index":0}}})");
    const std::string expected = gltf_of(binary_asset(data));
    EXPECT_THAT(expected, HasSubstr(concat("\"uri\":\"", id, ".png\"")));
    // A viewer takes occlusion from that texture whether the asset says so or not.
    EXPECT_THAT(expected, HasSubstr(R"("occlusionTexture":{"index":0})"));
    const std::string xml =
        concat("<llsd><map>\r\n<key>data</key><string>", data,
               "</string><key>type</key><string>GLTF 2.0</string><key>version</key><string>1.0</string></map></llsd>");
    EXPECT_EQ(gltf_of(xml), expected);
    EXPECT_EQ(gltf_of("<?xml version=\"1.0\" ?>\n" + xml), expected);
    EXPECT_EQ(gltf_of(concat("{'data':'", data, "', 'type':\"GLTF 2.0\",'version':s(3)\"1.1\"}")), expected);
}

TEST(SlMaterial, WhatAViewerIgnoresIsIgnoredWithAWarning) {
    const std::string asset = binary_asset(document_with(R"({"extensions":{"KHR_materials_unlit":{}},
        "normalTexture":{"index":0,"scale":3,"extensions":{"KHR_texture_transform":{"scale":[2,2.0],"offset":[0.5,0.25]}}}})"));
    EXPECT_THAT(codes(check(bytes_of(asset)).warnings), ElementsAre("material_quirk", "material_quirk"));
    EXPECT_THAT(
        gltf_of(asset),
        HasSubstr(
            R"("normalTexture":{"index":0,"extensions":{"KHR_texture_transform":{"offset":[0.5,0.25],"rotation":0.0,"scale":[1.0,1.0]}}})"));
}

TEST(SlMaterial, OnlyAUuidNamesATexture) {
    for (const std::string_view uri : {"00000000-0000-0000-0000-000000000000", "../../secret"})
        EXPECT_THAT(gltf_of(binary_asset(document_with(R"({"normalTexture":{"index":0}})", uri))),
                    Not(HasSubstr("uri")));
}

TEST(SlMaterial, WhatAViewerWouldShowBlankIsRefused) {
    const std::string sound = binary_asset(document_with("{}"));
    for (const std::string& asset :
         {sound.substr(sound.find('{')), sound.substr(0, sound.size() - 3), binary_asset(document_with("{}"), {1}),
          binary_asset("{}"), binary_asset("nonsense")})
        EXPECT_THAT(codes(check(bytes_of(asset)).refusals), ElementsAre("malformed_material"));
    EXPECT_THAT(codes(check(bytes_of(binary_asset(document_with(R"({"normalTexture":{"index":4}})")))).refusals),
                ElementsAre("index_out_of_range"));
}

}  // namespace
}  // namespace meshsmith::testing
