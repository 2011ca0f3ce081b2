#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "base/json_view.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "mesh/formats/llsd/zlib.hpp"
#include "support/image_files.hpp"
#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// From 0 to `count` - 1, whatever size rapidcheck is trying.
std::size_t pick(std::size_t count) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, count));
}

float pick_between(float least, float most) {
    return least + (most - least) * static_cast<float>(pick(1001)) / 1000;
}

void damage(std::span<std::uint8_t> bytes) {
    for (std::size_t left = pick(4) + 1; left > 0; --left)
        bytes[pick(bytes.size())] = static_cast<std::uint8_t>(pick(256));
}

/// The gate's promise: a refusal says what to do, and anything else converts to something sound.
void refused_or_sound(const Bytes& file) {
    const Verdict verdict = check(file);
    const auto conversion = convert(file);
    RC_ASSERT(verdict.accepted() == conversion.has_value());
    RC_ASSERT(parse_json(to_json(verdict)).has_value());
    for (const Finding& refusal : verdict.refusals) RC_ASSERT(!refusal.message.empty() && !refusal.remedy.empty());
    if (!conversion) return;
    RC_ASSERT(parse_json(conversion->manifest).has_value());
    for (const Rendition& rendition : conversion->renditions) {
        if (rendition.kind == "sl-mesh") RC_ASSERT(check(rendition.bytes).accepted());
        if (rendition.kind == "collision") RC_ASSERT(read_collision(rendition.bytes).has_value());
    }
}

GlbBuilder small_scene() {
    GlbBuilder builder;
    builder.add(ellipsoid({1, 2, 3}, 6, 4), "Ball_LOD0", builder.add_material("Paint", 1));
    builder.add(lopsided_tetrahedron(), "Ball_LOD1", {}, false);
    builder.add_node(json(R"({"children": [1], "scale": [-1, 1, 2], "rotation": [0, 0.6, 0, 0.8]})"));
    return builder;
}

RC_GTEST_PROP(Property, AnyTransformKeepsAClosedShapeOutwardAndWhole, ()) {
    const auto pick_scale = [] { return pick_between(0.2F, 4) * (pick(2) == 0 ? 1.0F : -1.0F); };
    const Vec3 scale{pick_scale(), pick_scale(), pick_scale()};
    const Vec4 turn =
        glm::normalize(Vec4{pick_between(-1, 1), pick_between(-1, 1), pick_between(-1, 1), pick_between(0.1F, 1)});
    GlbBuilder builder;
    builder.add(lopsided_tetrahedron(), "", {}, false);
    builder.document["nodes"].at(0)["rotation"] = turn;
    builder.add_node(Json::object({{"children", Json::array({0})}, {"scale", scale}}));

    const Surface surface = drawn(converted(builder.glb(), {.collision = Collision::none}));
    RC_ASSERT(std::abs(signed_volume(surface) / std::abs(scale.x * scale.y * scale.z) - 8.0F / 6) < 0.02F);
    RC_ASSERT(worst_normal_agreement(surface) > 0.999F);
}

RC_GTEST_PROP(Property, AnySoupOfTrianglesConvertsWithinTolerance, ()) {
    // A coarse lattice makes doubled, reversed, flat and non-manifold triangles common.
    Surface soup{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}};
    for (std::size_t left = pick(30); left > 0; --left)
        soup.positions.push_back(Vec3{pick(5), pick(4), pick(3)} * (pick(4) == 0 ? 0.01F : 1.0F));
    const auto pick_vertex = [&] { return static_cast<Index>(pick(soup.positions.size())); };
    for (std::size_t left = pick(80); left > 0; --left)
        soup.triangles.push_back({pick_vertex(), pick_vertex(), pick_vertex()});

    GlbBuilder builder;
    builder.add(soup, std::array{"", "", "Soup-col", "Soup-convcol"}[pick(4)]);
    if (pick(4) == 0) builder.add(soup, "UCX_Soup");
    const Conversion conversion =
        converted(builder.glb(),
                  {.collision = std::array{Collision::hulls, Collision::mesh, Collision::hull, Collision::box}[pick(4)],
                   .size = std::array{0.02, 1.0, 8.0, 64.0}[pick(4)]});
    RC_ASSERT(read_collision(conversion.renditions.back().bytes).has_value());
    RC_ASSERT(drawn(conversion).triangles.size() == soup.triangles.size());
    for (const LevelReport& level : conversion.levels) RC_ASSERT(level.pixels <= 2 && level.triangles > 0);
}

RC_GTEST_PROP(Property, ADamagedGlbIsRefusedOrSound, ()) {
    GlbBuilder builder = small_scene();
    const bool in_data = pick(2) == 0;
    if (in_data) damage(builder.binary);
    Bytes file = builder.glb();
    if (!in_data) damage(file);
    if (pick(8) == 0) file.resize(pick(file.size()));
    refused_or_sound(file);
}

RC_GTEST_PROP(Property, AnyValueInPlaceOfANumberIsRefusedOrSound, ()) {
    constexpr std::array values{"0",          "1",     "3",    "-1", "0.5", "1e-30", "1e8",
                                "4294967296", "1e300", "null", "[]", "{}",  "\"\""};
    const GlbBuilder builder = small_scene();
    std::string text = builder.document.compact();
    const std::size_t start = text.find_first_of("0123456789", pick(text.find_last_of("0123456789")));
    const std::size_t before = text.find_last_not_of("0123456789.-e", start) + 1;
    text.replace(before, text.find_first_not_of("0123456789.-e", start) - before, values[pick(values.size())]);
    refused_or_sound(gltf::join_glb(text, builder.binary));
}

RC_GTEST_PROP(Property, NoDamagedImageOrMaterialEndsTheProcess, ()) {
    static const Picture picture = landscape({32, 32});
    static const Conversion assets = converted(textured_quad(R"({"normalTexture": {"index": 0}})", {picture}).glb());
    const std::size_t kind = pick(5);
    Bytes file = kind == 0  ? image::encode_png(picture)
                 : kind < 3 ? jpeg_file(picture, kind == 2)
                            : assets.renditions[kind - 2].bytes;
    damage(std::span(file).first(pick(2) == 0 ? 150 : file.size()));
    if (kind < 3) {
        GlbBuilder builder = textured_quad(R"({"normalTexture": {"index": 0}})", {});
        builder.document["textures"].push_back(Json::object({{"source", builder.add_image(file)}}));
        file = builder.glb();
    }
    const auto conversion = convert(file, {.max_texture_size = 64}, {.max_image_side = 512});
    const bool answered =
        conversion ? !conversion->renditions.empty() : !conversion.error().refusals.at(0).remedy.empty();
    RC_ASSERT(answered);
}

RC_GTEST_PROP(Property, ADamagedCollisionSourceIsRefusedOrValid, ()) {
    static const Bytes whole = converted(small_scene().glb(), {.collision = Collision::mesh}).renditions.back().bytes;
    Bytes file = whole;
    damage(file);
    const auto source = read_collision(file);
    const bool answered = source ? check_collision(*source).empty() : !source.error().refusals.at(0).remedy.empty();
    RC_ASSERT(answered);
}

RC_GTEST_PROP(Property, ADamagedMeshAssetIsRefusedOrSound, ()) {
    static const Bytes whole = converted(small_scene().glb()).renditions[0].bytes;
    const llsd::Parsed header = llsd::parse_binary(whole).value();
    // The damage goes inside the compression, where zlib's checksum cannot catch it.
    Bytes block = llsd::inflate(ByteView(whole).subspan(header.size + static_cast<std::size_t>(
                                                                          header.value["high_lod"]["offset"].number())),
                                1 << 20)
                      .value();
    damage(block);
    const Bytes stream = llsd::deflate(block, 1);
    Bytes file = llsd::format_binary(
        {llsd::Map{{"high_lod", {llsd::Map{{"offset", {0}}, {"size", {static_cast<std::int32_t>(stream.size())}}}}}}});
    if (pick(4) == 0) damage(file);
    append(file, stream);
    refused_or_sound(file);
}

}  // namespace
}  // namespace meshsmith::testing
