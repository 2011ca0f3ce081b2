#include "mesh/formats/llsd/binary.hpp"
#include "mesh/formats/llsd/zlib.hpp"
#include "mesh/formats/slmesh/cost.hpp"
#include "mesh/formats/slmesh/read_model.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

using llsd::Array;
using llsd::Map;
using llsd::Value;

Value words(const std::vector<std::uint16_t>& values) {
    return {Bytes(bytes_of(values).begin(), bytes_of(values).end())};
}

/// One triangle in a corner of the unit box, with `changes` first, so that they win.
Value face(Map changes = {}) {
    changes.append_range(
        Map{{"Position", words({0, 0, 0, 65535, 0, 0, 0, 65535, 0})},
            {"PositionDomain", {Map{{"Min", {Array{{0}, {0.0}, {0.25}}}}, {"Max", {Array{{0.5}, {0.125}, {0.25}}}}}}},
            {"Normal", words({32768, 32768, 65535, 32768, 32768, 65535, 32768, 32768, 65535})},
            {"TriangleList", words({0, 1, 2})}});
    return {changes};
}

Bytes asset_of(const Map& blocks, Map header = {}) {
    Bytes body;
    for (const auto& [key, block] : blocks) {
        const Bytes stream = llsd::deflate(llsd::format_binary(block), 1);
        header.emplace_back(key, Map{{"offset", {static_cast<std::int32_t>(body.size())}},
                                     {"size", {static_cast<std::int32_t>(stream.size())}}});
        append(body, stream);
    }
    Bytes asset = llsd::format_binary({header});
    append(asset, body);
    return asset;
}

Bytes asset_with(const Map& face_changes) {
    return asset_of({{"high_lod", {Array{face(face_changes)}}}});
}

TEST(SlMeshCost, MatchesWorkedExamplesOfTheViewersFormula) {
    EXPECT_NEAR(slmesh::streaming_cost({20000, 6000, 2000, 600}, {2, 2, 1}), 1.5592, 1e-4);
    // The levels count as 1,226, 976, 101 and 13.5 triangles, and only the second passes half of the one before it.
    EXPECT_NEAR(slmesh::animated_cost({20000, 16000, 2000, 600}), (1226 + 976 - 613) * 0.0015, 1e-9);
    EXPECT_NEAR(slmesh::streaming_cost({20000, 6000, 2000, 600}, {20, 20, 10}), 27.3180, 1e-4);
    EXPECT_NEAR(slmesh::streaming_cost({400, 300, 200, 1}, {1, 1, 1}), 0.06, 1e-9);
    EXPECT_EQ(slmesh::streaming_cost({20000, 0, 2000, 600}, {2, 2, 1}),
              slmesh::streaming_cost({20000, 20000, 2000, 600}, {2, 2, 1}));
}

TEST(SlMeshReader, GeometryNeedNotFillTheUnitBox) {
    const Model model = slmesh::read_model(decoded(asset_with({})));
    EXPECT_EQ(model.box.extent, DVec3(1));
    EXPECT_TRUE(has_bounds(model.groups[0].levels[high][0], {0, 0, 0.25}, {0.5, 0.125, 0.25}));
}

TEST(SlMeshReader, AcceptsTheQuirksOfRealAssets) {
    const Value empty_face{Map{{"NoGeometry", {false}}}};
    const Map hulls{{"HullList", {Bytes{3, 0}}}, {"Positions", words(std::vector<std::uint16_t>(3 * 259))}};
    const Bytes file = asset_of(
        {{"high_lod", {Array{empty_face, face()}}}, {"physics_shape", {Array{face()}}}, {"physics_convex", {hulls}}},
        {{"version", {1}},
         {"creator", {llsd::Uuid{}}},
         {"date", {llsd::Date{}}},
         {"low_lod", {Map{{"offset", {-1}}, {"size", {0}}}}}});
    EXPECT_THAT(codes(check(file).warnings), IsEmpty());
    const slmesh::Asset asset = decoded(file);
    EXPECT_THAT(asset.levels[high][0].triangles, IsEmpty());
    EXPECT_EQ(asset.hulls[0].size(), 3);
    EXPECT_EQ(asset.hulls[1].size(), 256);
    EXPECT_EQ(asset.hulls[1][0], DVec3(-0.5));
    EXPECT_EQ(triangle_count(asset.physics_mesh), 1);
    EXPECT_EQ(slmesh::read_model(asset).materials[0].name, "Face 1");

    EXPECT_TRUE(check(asset_of({{"high_lod", {Array{face()}}}, {"physics_convex", {}}})).accepted());
}

TEST(SlMeshReader, WarnsOfWhatAViewerDrawsOddly) {
    for (const Bytes& file : {asset_with({{"TriangleList", words({0, 1, 2, 0})}}), asset_with({{"Normal", {}}}),
                              asset_of({{"low_lod", {Array{face()}}}}),
                              asset_of({{"high_lod", {Array{face(), face()}}}, {"low_lod", {Array{face()}}}})})
        EXPECT_THAT(codes(converted(file).warnings), ElementsAre("mesh_quirk"));
}

TEST(SlMeshReader, RefusesWhatAViewerWouldReadOutOfBounds) {
    const Value level{Array{face()}};
    Bytes cut = asset_with({});
    cut.pop_back();
    const std::vector<std::pair<Bytes, std::string>> cases{
        {asset_with({{"TriangleList", words({0, 1, 3})}}), "vertex 3"},
        {asset_with({{"Normal", words({1, 2, 3})}}), "Normal covers 1 of 3"},
        {asset_with({{"TexCoord0", words({1, 2})}}), "TexCoord0 covers 1 of 3"},
        {asset_with({{"Weights", {Bytes{0, 1, 1, 0xff}}}}), "Weights"},
        {asset_with({{"PositionDomain", {Map{{"Min", {Array{{std::nan("")}}}}}}}}), "not finite"},
        {asset_of({{"high_lod", level},
                   {"physics_convex", {Map{{"HullList", {Bytes{4}}}, {"Positions", words({1, 2, 3})}}}}}),
         "HullList"},
        {asset_of({{"high_lod", {Array{}}}}), "faces"},
        {asset_of({{"high_lod", level}}, {{"version", {1000}}}), "version 1000"},
        {asset_of({{"high_lod", level}}, {{"404", {}}}), "missing"},
        {asset_of({{"high_lod", level}}, {{"padding", {Bytes(4096)}}}), "4,096"},
        {cut, "outside"}};
    for (const auto& [file, words_expected] : cases) {
        const Verdict verdict = check(file);
        ASSERT_THAT(codes(verdict.refusals), ElementsAre("malformed_mesh")) << words_expected;
        EXPECT_THAT(verdict.refusals[0].message, HasSubstr(words_expected));
    }
}

TEST(SlMeshReader, CapsInflation) {
    EXPECT_THAT(codes(check(asset_with({{"Padding", {Bytes(2 << 20)}}}), {}, {.max_block_bytes = 1 << 20}).refusals),
                ElementsAre("block_too_large"));
}

}  // namespace
}  // namespace meshsmith::testing
