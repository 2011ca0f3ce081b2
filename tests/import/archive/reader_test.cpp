#include <sstream>

#include "base/base64.hpp"
#include "import/archive/exported.hpp"
#include "import/reader/archive/read_archive.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/slprim/packed_reader.hpp"
#include "mesh/formats/slprim/texture_entry.hpp"
#include "support/pictures.hpp"

namespace meshsmith::testing {
namespace {

using namespace std::string_literals;
using Entries = std::vector<std::pair<std::string, std::string>>;

constexpr std::string_view id_a = "a0000000-0000-4000-8000-00000000000a";
constexpr std::string_view id_b = "b0000000-0000-4000-8000-00000000000b";

std::string gzipped(std::string_view content) {
    const Scratch scratch;
    return run_program({"gzip", "-cn", scratch.write("content", bytes_of(content))}).out;
}

/// With the old-style headers that OpenSimulator writes. An entry named "L" or "x" gets that type, and so names the
/// next.
std::string archive_of(const Entries& entries) {
    std::string tar;
    for (const auto& [name, content] : entries) {
        std::string header(512, '\0');
        const auto put_octal = [&](std::size_t start, int digits, std::size_t number) {
            for (int digit = digits; digit-- > 0; number /= 8)
                header[start + digit] = static_cast<char>('0' + number % 8);
        };
        header.replace(0, name.size(), name).replace(148, 8, 8, ' ');
        put_octal(100, 7, 0644);
        put_octal(124, 11, content.size());
        header[156] = name.size() == 1 ? name.front() : '0';
        put_octal(148, 7, std::ranges::fold_left(bytes_of(header), std::size_t{0}, std::plus()));
        tar += header + content + std::string((512 - content.size() % 512) % 512, '\0');
    }
    return gzipped(tar + std::string(1024, '\0'));
}

std::string xyz(std::string_view name, int x, int y, int z) {
    return concat("<", name, "><X>", x, "</X><Y>", y, "</Y><Z>", z, "</Z></", name, ">");
}

/// A white box of 1 x 2 x 3 m, unless `shape` says otherwise.
std::string part(std::string_view name, std::string_view more = "", std::string_view shape = "") {
    return concat("<SceneObjectPart><Name>", name, "</Name>", more, "<Shape><ProfileCurve>1</ProfileCurve>",
                  "<PathCurve>16</PathCurve><PathScaleX>100</PathScaleX><PathScaleY>100</PathScaleY><TextureEntry>",
                  encode_base64(slprim::write_texture_entry({})), "</TextureEntry>", shape, "</Shape>",
                  xyz("Scale", 1, 2, 3), "</SceneObjectPart>");
}

std::string linkset(std::string_view root, std::string_view others = "") {
    return concat("<SceneObjectGroup>", root, "<OtherParts>", others, "</OtherParts></SceneObjectGroup>");
}

Result<archive::ReadArchive> read(const std::string& file, const std::vector<std::string>& objects = {},
                                  const Policy& policy = {}, const archive::Limits& limits = {}) {
    std::istringstream stream(file);
    return archive::read_archive(stream, objects, policy, limits);
}

Surface shape_of(const Result<archive::ReadArchive>& result) {
    return drawn(converted(result.value().glb));
}

TEST(ArchiveReader, ChildrenTurnWithTheirRootAndRegionsKeepTheirPlaces) {
    // A quarter turn takes the child from 4 m east of its root to 4 m north, and swaps the boxes' sides.
    const std::string turned = concat(xyz("GroupPosition", 250, 10, 30),
                                      "<RotationOffset><X/><Y/><Z>0.7071068</Z><W>0,7071068</W></RotationOffset>");
    const std::string file = archive_of(
        {{"L", "regions/1_1_West/objects/" + std::string(120, 'n')},
         {"cut", linkset(part("Gate", concat("<UUID><Guid>", id_a, "</Guid></UUID>", turned)),
                         part("Post", xyz("OffsetPosition", 4, 0, 0)))},
         {"x", "40 path=regions/2_1_East/objects/ab.xml\n"},
         {"cut", linkset(part("Drum", xyz("GroupPosition", 4, 10, 31), "<ProfileShape>Circle</ProfileShape>"))}});

    const Surface whole = shape_of(read(file));
    EXPECT_TRUE(has_bounds(whole, {-5.75, -2.75, 0}, {5.75, 2.75, 4}));
    EXPECT_LT(distance_to(whole, {-5.75, 2.75, 0}), 0.01);
    EXPECT_NEAR(signed_volume(shape_of(read(file, {"dRUM"}))), 4.66, 0.05);  // A box would have 6.
    EXPECT_NEAR(signed_volume(shape_of(read(file, {std::string(id_a)}))), 12, 0.01);
    EXPECT_EQ(read(file, {"2"})->glb, read(file, {"Drum"})->glb);

    const Finding unknown = read(file, {"Post"}).error().refusals.at(0);
    EXPECT_EQ(unknown.code, Code::object_not_found);
    EXPECT_THAT(unknown.message, HasSubstr("\"Gate\" and \"Drum\""));
    const Finding over = read(file, {}, {.max_triangles = 20}).error().refusals.at(0);
    EXPECT_EQ(over.code, Code::too_many_triangles);
    EXPECT_THAT(over.remedy, HasSubstr("--object"));
}

TEST(ArchiveReader, ExportedPrimsKeepTheirLinksNamesPosesAndFaceNumbers) {
    // The root is turned by 100 degrees about a slanted axis, and two names would be a proxy's and a level's in a GLB.
    const std::string turned = concat(xyz("GroupPosition", 20, 10, 30),
                                      "<RotationOffset><X>0.46</X><Y/><Z>0.613</Z><W>0.643</W></RotationOffset>");
    const std::string children =
        concat(part("Lamp", concat(xyz("OffsetPosition", 4, 0, 0), xyz("Scale", 3, 5, 1))),
               part("Lamp", concat(xyz("OffsetPosition", 0, 5, 1), "<PhysicsShapeType>1</PhysicsShapeType>")),
               part("Step_PHYS", xyz("OffsetPosition", 0, 0, 4)), part("Step_LOD1", xyz("OffsetPosition", 0, 0, 8)));
    const std::string file = archive_of(
        {{"objects/a.xml", linkset(part("Gate", turned), children)},
         {"objects/b.xml", linkset(part("Mist", concat(xyz("GroupPosition", 9, 9, 9), "<Flags>Phantom</Flags>")))}});
    std::istringstream stream(file);
    const std::vector<opensim::Object> before = archive::read_contents(stream, {}).value().objects;

    const Scratch scratch;
    const Exported after = exported({scratch.write("a.oar", bytes_of(file))}, scratch.path("b.oar"));
    ASSERT_EQ(after.objects.size(), 2U);
    expect_same_prims(before.at(0), after.objects[0]);
    expect_same_prims(before.at(1), after.objects[1]);
    // One mesh serves both sizes. A box's face 0 is its top and face 5 its bottom, although they look alike.
    const std::vector<opensim::Part>& parts = after.objects[0].parts;
    EXPECT_EQ(parts[1].extra.sculpt.asset, parts[0].extra.sculpt.asset);
    const slmesh::Level faces = after.mesh_of(parts[0]).levels[high];
    ASSERT_EQ(faces.size(), 6U);
    EXPECT_NEAR(faces[0].position_domain.unpack(faces[0].positions[0]).z, 0.5, 1e-3);
    EXPECT_NEAR(faces[5].position_domain.unpack(faces[5].positions[0]).z, -0.5, 1e-3);
}

TEST(ArchiveReader, TooManyNodesLoseTheirProxiesThenTheirPrimsThenTheirLinksets) {
    const std::string pair = part("Top", xyz("OffsetPosition", 0, 0, 5));
    const std::string file = archive_of({{"objects/a.xml", linkset(part("A"), pair)},
                                         {"objects/b.xml", linkset(part("B", xyz("GroupPosition", 9, 0, 0)), pair)}});
    for (const auto& [limit, nodes] : {std::pair(10U, 10U), {9, 6}, {5, 4}, {3, 2}}) {
        const auto result = read(file, {}, {.max_nodes = limit});
        const JsonDocument document = parse_json(gltf::split_glb(result.value().glb).value().json).value();
        EXPECT_EQ(document.root["nodes"].items().size(), nodes);
        EXPECT_TRUE(has_bounds(shape_of(result), {-5, -1, 0}, {5, 1, 8})) << limit;
        EXPECT_NEAR(signed_volume(shape_of(result)), 24, 0.01) << limit;
    }
}

TEST(ArchiveReader, ItemsStandSideBySideWhereverTheirAssetsAre) {
    const auto item = [](std::string_view name) {
        return concat(R"(<?xml version="1.0" encoding="utf-16"?><InventoryItem><Name>)", name,
                      "</Name><AssetType>6</AssetType><AssetID>", id_a, "</AssetID></InventoryItem>");
    };
    const std::string wrapped = concat("<RootPart>", part("Box"), "</RootPart><OtherParts/>");
    const std::string stack = concat(R"(<CoalescedObject><SceneObjectGroup offsetz="0">)", wrapped,
                                     R"(</SceneObjectGroup><SceneObjectGroup offsetz="5"><SceneObjectGroup>)", wrapped,
                                     "</SceneObjectGroup></SceneObjectGroup></CoalescedObject>\0"s);
    const auto result = read(archive_of({{concat("assets/", id_a, "_object.xml"), stack},
                                         {concat("assets/", id_b, "_object.xml"), linkset(part("Named by no item"))},
                                         {"inventory/f__1/a.xml", item("One")},
                                         {"inventory/f__1/b.xml", item("Two")}}));
    EXPECT_EQ(result.value().format, "iar");
    EXPECT_THAT(result->warnings, IsEmpty());
    EXPECT_TRUE(has_bounds(shape_of(result), {-0.5, -2.5, 0}, {0.5, 2.5, 8}));
    EXPECT_NEAR(signed_volume(shape_of(result)), 24, 0.01);
}

TEST(ArchiveReader, WhatIsMissingDamagedOrDroppedIsNamedAndTheRestIsKept) {
    const std::string script = "<TaskInventoryItem><Type>10</Type></TaskInventoryItem>";
    const std::string mesh = concat("<SculptTexture><UUID>", id_a, "</UUID></SculptTexture><SculptType>5</SculptType>");
    const auto result = read(archive_of(
        {{"terrains/a.r32", ""},
         {"objects/cut.xml", "<SceneObjectGroup><Scene"},
         {"objects/far.xml", linkset(part("Far", "<GroupPosition><X>NaN</X></GroupPosition>"))},
         {"objects/tree.xml", linkset(part("Tree", xyz("GroupPosition", 90, 0, 0), "<PCode>255</PCode>"))},
         {"objects/box.xml",
          linkset(part("Box", concat("<TaskInventory>", script, script, "</TaskInventory>"), "<TextureEntry/>"),
                  part("Mesh", "", mesh))}}));
    EXPECT_TRUE(has_bounds(shape_of(result), {-0.5, -1, 0}, {0.5, 1, 3}));
    EXPECT_THAT(codes(result->warnings),
                ElementsAre("malformed_archive", "malformed_archive", "texture_missing", "asset_missing",
                            "content_dropped", "content_dropped", "content_dropped"));
    EXPECT_EQ(result->warnings.at(5).message, "The GLB leaves out 2 scripts.");
}

TEST(ArchiveReader, FacesWearTheirOverridesAndLegacyMaterials) {
    const std::string changes = concat("{'tex':[!,u", id_a, "],'bc':[r1,r0.5,r0,r1],'ds':t,'ti':[!,{'s':[r2,r3]}]}");
    const std::vector<FaceLook> faces{{.material = "968cbad0-4dad-d64e-71b5-72bf13ad051a"},
                                      {.fallback = {.texture = std::string(id_a)}}};
    Bytes entry = slprim::write_texture_entry(faces);
    std::ranges::copy(llsd::uuid_from(id_b), entry.end() - 16);
    const std::string shape =
        concat("<TextureEntry>", encode_base64(entry), "</TextureEntry><ExtraParams>",
               encode_base64(slprim::write_extra_params({}, faces)), "</ExtraParams><MatOvrd>",
               encode_base64(bytes_of("\1\0"s + static_cast<char>(changes.size()) + '\0' + changes)), "</MatOvrd>");
    const Bytes texture = image::encode_j2c(filled_picture({32, 32}, {9, 9, 9, 100}), {});
    const auto result = read(archive_of(
        {{"objects/a.xml", linkset(part("Box", "", shape))},
         {concat("assets/", id_a, "_texture.jp2"), std::string(text_of(texture))},
         {concat("assets/", id_b, "_material.xml"),
          concat("<llsd><map><key>DiffuseAlphaMode</key><integer>2</integer><key>AlphaMaskCutoff</key><integer>51",
                 "</integer><key>NormRepeatX</key><integer>10000</integer><key>NormRepeatY</key><integer>10000",
                 "</integer><key>NormMap</key><uuid>", id_a, "</uuid></map></llsd>")}}));
    EXPECT_THAT(codes(result.value().warnings), IsEmpty());
    const JsonDocument document = parse_json(gltf::split_glb(result->glb).value().json).value();
    const std::vector<JsonView> materials = document.root["materials"].items();
    ASSERT_EQ(materials.size(), 6U);
    EXPECT_EQ(materials[0]["pbrMetallicRoughness"]["baseColorFactor"].copy().compact(), "[1.0,0.5,0.0,1.0]");
    EXPECT_THAT(materials[0]["normalTexture"].copy().compact(), HasSubstr(R"("scale":[2.0,3.0])"));
    EXPECT_TRUE(materials[0]["doubleSided"].exists());
    EXPECT_THAT(materials[1].copy().compact(),
                HasSubstr(R"("normalTexture":{"index":0},"alphaMode":"MASK","alphaCutoff":0.2)"));
}

TEST(ArchiveReader, ATextureEntrysExceptionsReachOnlyTheirFaces) {
    // Face 7's mask takes two bytes.
    std::vector<FaceLook> faces(9);
    faces[7].fallback = {std::string(id_a), {1, 0.2, 0, 0.6}, {2, -3}, {0.25, -0.5}, 1.5, true};
    const Bytes entry = slprim::write_texture_entry(faces);
    const slprim::TextureEntry read = slprim::read_texture_entry(entry).value();
    const LegacyLook& look = read[7].look;
    EXPECT_EQ(look.texture, id_a);
    EXPECT_EQ(look.tint, Vec4(1, 0.2, 0, 0.6));
    EXPECT_EQ(look.repeats, Vec2(2, -3));
    EXPECT_TRUE(near({look.offset, look.rotation}, {0.25, -0.5, 1.5}));
    EXPECT_TRUE(look.fullbright);
    EXPECT_EQ(read[0].look.texture, white_texture_id);
    EXPECT_FALSE(slprim::read_texture_entry(ByteView(entry).first(40)));
}

TEST(ArchiveReader, DamageAndBombsAreRefused) {
    const auto refusal = [](const std::string& file, const archive::Limits& limits = {}) {
        const auto result = read(file, {}, {}, limits);
        return result ? "accepted" : codes(result.error().refusals).at(0);
    };
    const std::string file =
        archive_of({{"objects/a.xml", linkset(part("Box"))}, {"a.bin", std::string(1 << 20, 0)}, {"b.bin", "b"}});
    EXPECT_EQ(refusal(file), "accepted");
    EXPECT_EQ(refusal(file, {.tar = {.entries = 2}}), "archive_too_large");
    EXPECT_EQ(refusal(file, {.tar = {.entry_bytes = 1 << 19}}), "archive_too_large");
    EXPECT_EQ(refusal(file, {.tar = {.inflated_bytes = 1 << 19}}), "archive_too_large");
    EXPECT_EQ(refusal(file, {.tar = {.entry_bytes = 1 << 20, .inflation = 1}}), "archive_too_large");
    EXPECT_EQ(refusal(file, {.held_bytes = 100}), "archive_too_large");

    for (std::size_t size = 0; size < file.size(); size += 97)
        EXPECT_EQ(refusal(file.substr(0, size)), "malformed_archive") << size;
    std::string wrong_checksum = file;
    wrong_checksum[file.size() - 6] ^= 1;
    EXPECT_EQ(refusal(wrong_checksum), "malformed_archive");
    wrong_checksum[file.size() - 4] ^= 1;  // The length too.
    EXPECT_EQ(refusal(wrong_checksum), "malformed_archive");
    EXPECT_EQ(refusal(gzipped(std::string(2000, 'a'))), "malformed_archive");
    EXPECT_EQ(refusal(archive_of({{"readme.txt", "A tar of something else"}})), "malformed_archive");
    EXPECT_EQ(refusal(archive_of({{"archive.xml", "<archive/>"}})), "object_not_found");
}

}  // namespace
}  // namespace meshsmith::testing
