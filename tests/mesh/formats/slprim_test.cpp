#include <numbers>

#include <gtest/gtest.h>

#include "mesh/formats/slprim/extra_params.hpp"
#include "mesh/formats/slprim/texture_entry.hpp"
#include "support/programs.hpp"

namespace meshsmith::testing {
namespace {

constexpr const char* first_id = "00112233-4455-6677-8899-aabbccddeeff";
constexpr const char* second_id = "f0e1d2c3-b4a5-9687-7869-5a4b3c2d1e0f";

/// Spaces are skipped.
Bytes hex(std::string digits) {
    std::erase(digits, ' ');
    Bytes bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2)
        bytes.push_back(static_cast<std::uint8_t>(std::stoi(digits.substr(at, 2), nullptr, 16)));
    return bytes;
}

/// Faces 0 and 2 share a texture, and face 1 differs from the rest in every other field.
std::vector<FaceLook> varied_faces(std::size_t count) {
    std::vector<FaceLook> faces(count);
    faces[0].fallback.texture = faces[2].fallback.texture = first_id;
    faces[1].fallback = {.tint = {1, 0, 0.2, 0.6},
                         .repeats = {2, -0.5},
                         .offset = {0.25, -1},
                         .rotation = 1.5F * std::numbers::pi_v<float>,
                         .fullbright = true};
    return faces;
}

TEST(SlPrim, ATextureEntryIsTheLastFaceAndItsExceptions) {
    // Three quarters of a turn do not fit in the field, and are a quarter back.
    EXPECT_EQ(slprim::write_texture_entry(varied_faces(4)),
              hex("5748deccf629461c9a36a35a221fe21f 05 00112233445566778899aabbccddeeff 00"
                  "00000000 02 00ffcc66 00"
                  "0000803f 02 00000040 00"
                  "0000803f 02 000000bf 00"
                  "0000 02 0020 00"
                  "0000 02 0180 00"
                  "0000 02 00e0 00"
                  "00 02 20 00"
                  "00 00"
                  "00 00"
                  "00000000000000000000000000000000"));
}

TEST(SlPrim, FaceSevenNeedsAMaskOfTwoBytes) {
    // The last face is the default, so only a prim of nine faces can have it as an exception.
    std::vector<FaceLook> faces(9);
    faces[7].fallback.texture = first_id;
    const Bytes entry = slprim::write_texture_entry(faces);
    EXPECT_EQ(Bytes(entry.begin() + 16, entry.begin() + 35), hex("8100 00112233445566778899aabbccddeeff 00"));
}

TEST(SlPrim, AnIndependentReaderFindsEachFacesLook) {
    std::vector<FaceLook> faces = varied_faces(9);
    faces[7].fallback.texture = second_id;
    const JsonDocument found = ask_oracle("textureEntry", {slprim::write_texture_entry(faces)});
    const std::vector<JsonView> read = found.root.items().at(0).items();
    for (std::size_t face = 0; face < faces.size(); ++face)
        EXPECT_EQ(read.at(face)["texture"].text(), faces[face].fallback.texture) << face;
    EXPECT_EQ(read[1]["tint"].copy().compact(), "[255,0,51,153]");
    EXPECT_EQ(read[1]["repeats"].copy().compact(), "[2,-0.5]");
    EXPECT_NEAR(read[1]["offset"].items().at(0).number().value(), 0.25, 1e-4);
    EXPECT_NEAR(read[1]["offset"].items().at(1).number().value(), -1, 1e-4);
    EXPECT_EQ(read[1]["fullbright"].boolean(), true);
    EXPECT_EQ(read[2]["fullbright"].boolean(), false);
}

TEST(SlPrim, ExtraParamsNameTheMeshAndTheFacesThatHaveMaterials) {
    const std::vector<FaceLook> faces{{}, {.material = second_id}, {}, {.material = first_id}};
    EXPECT_EQ(slprim::write_extra_params({.asset = first_id}, faces),
              hex("02 3000 11000000 00112233445566778899aabbccddeeff 05"
                  "8000 23000000 02 01 f0e1d2c3b4a5968778695a4b3c2d1e0f 03 00112233445566778899aabbccddeeff"));
    EXPECT_EQ(slprim::write_extra_params({.asset = first_id, .type = 131}, {}),
              hex("01 3000 11000000 00112233445566778899aabbccddeeff 83"));
    EXPECT_EQ(slprim::write_extra_params({}, std::vector<FaceLook>(2)), hex("00"));
}

}  // namespace
}  // namespace meshsmith::testing
