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
#include "support/qhull.hpp"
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

// The oracles below share no code with the checks and the measures of the product.

/// What a physics engine needs: finite points, hulls that qhull finds a volume in, and triangles that exist.
void assert_usable(const CollisionSource& source) {
    const auto is_near = [](const Vec3& point) { return glm::all(glm::lessThanEqual(glm::abs(point), Vec3(16))); };
    RC_ASSERT(!source.convex.hulls.empty() && source.convex.hulls.size() <= 256U);
    for (const Hull& hull : source.convex.hulls) {
        RC_ASSERT(hull.size() >= 4U && hull.size() <= 256U && std::ranges::all_of(hull, is_near));
        RC_ASSERT(qhull_of(std::vector<DVec3>(hull.begin(), hull.end())).has_value());
    }
    const std::vector<Vec3>& positions = source.mesh.positions;
    RC_ASSERT(std::ranges::all_of(positions, is_near));
    for (const auto& [a, b, c] : source.mesh.triangles) {
        RC_ASSERT(std::max({a, b, c}) < positions.size());
        RC_ASSERT(glm::length(glm::cross(DVec3(positions[b] - positions[a]), DVec3(positions[c] - positions[a]))) > 0);
    }
}

/// Walks a GLB that meshsmith wrote: each index must name a vertex, and each position lie within its declared bounds.
void assert_drawable(const Bytes& glb) {
    const std::size_t json_size = load<std::uint32_t>(&glb.at(12));
    const auto document = nlohmann::json::parse(text_of(glb).substr(20, json_size));
    const auto data_of = [&](const nlohmann::json& accessor, std::size_t element_size) {
        const auto& view = document.at("bufferViews").at(accessor.at("bufferView").get<std::size_t>());
        const std::size_t start = 28 + json_size + view.at("byteOffset").get<std::size_t>();
        return slice(glb, start, element_size * accessor.at("count").get<std::size_t>()).value();
    };
    for (const auto& primitive : document.at("meshes").at(0).at("primitives")) {
        const auto& positions =
            document.at("accessors").at(primitive.at("attributes").at("POSITION").get<std::size_t>());
        const ByteView coordinates = data_of(positions, 12);
        for (std::size_t i = 0; i < coordinates.size() / 4; ++i) {
            const double value = load<float>(&coordinates[4 * i]);
            RC_ASSERT(value >= positions.at("min").at(i % 3).get<double>() &&
                      value <= positions.at("max").at(i % 3).get<double>());
        }
        const auto& indices = document.at("accessors").at(primitive.at("indices").get<std::size_t>());
        RC_ASSERT(indices.at("componentType").get<int>() == 5123);
        const ByteView corners = data_of(indices, 2);
        RC_ASSERT(!corners.empty() && corners.size() % 6 == 0U);
        for (std::size_t at = 0; at < corners.size(); at += 2)
            RC_ASSERT(load<std::uint16_t>(&corners[at]) < coordinates.size() / 12);
    }
}

/// The width and the height in an image's header, which are big-endian and start `at` this byte.
glm::uvec2 size_at(ByteView file, std::size_t at) {
    ByteReader reader(file.subspan(at));
    return {reader.big<std::uint32_t>(), reader.big<std::uint32_t>()};
}

/// The share of a surface's area that is farther than `reach` from another, by ten points inside each triangle.
double share_beyond(const Surface& surface, const Surface& other, float reach) {
    double all = 0;
    double beyond = 0;
    for (const Triangle& triangle : surface.triangles) {
        const auto [a, b, c] = at_corners(surface.positions, triangle);
        const double weight = glm::length(glm::cross(b - a, c - a));
        for (int i = 0; i < 4; ++i) {
            for (int j = 0; i + j < 4; ++j) {
                const Vec2 along = (Vec2(i, j) + 1.0F / 3) / 4.0F;
                all += weight;
                if (distance_to(other, a + (b - a) * along.x + (c - a) * along.y) > reach) beyond += weight;
            }
        }
    }
    return beyond / all;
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
        if (rendition.kind == "collision") assert_usable(read_collision(rendition.bytes).value());
        if (rendition.kind == "gltf") assert_drawable(rendition.bytes);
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
                   .size = std::array{0.02, 1.0, 8.0, 64.0}[pick(4)],
                   .lod_pixels = 2});
    assert_usable(read_collision(conversion.renditions.back().bytes).value());
    RC_ASSERT(drawn(conversion).triangles.size() == soup.triangles.size());

    // The promise is that 99% of each surface is within 2 pixels of the other. So few points need a wider margin.
    for (Vec3& position : soup.positions) position = {position.z, position.x, position.y};
    for (const std::size_t level : {medium, low, lowest}) {
        const Surface surface = drawn(conversion, level);
        const float reach = 2 * pixel_size(conversion, level);
        RC_ASSERT(share_beyond(soup, surface, reach) < 0.03);
        RC_ASSERT(share_beyond(surface, soup, reach) < 0.03);
    }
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
    if (!conversion) {
        RC_ASSERT(!conversion.error().refusals.at(0).remedy.empty());
    } else if (kind < 3) {
        // Whatever size the damaged header gives, the texture must be one that a viewer takes.
        const glm::uvec2 size = size_at(conversion->renditions.at(1).bytes, 8);
        RC_ASSERT((size.x == 32U || size.x == 64U) && (size.y == 32U || size.y == 64U));
    } else if (kind == 3) {
        // A codestream's header gives its far corner, and then its origin.
        const bool keeps_size = size_at(conversion->renditions.at(0).bytes, 16) == size_at(file, 8) - size_at(file, 16);
        RC_ASSERT(keeps_size);
    } else {
        RC_ASSERT(nlohmann::json::parse(conversion->renditions.at(0).bytes).at("materials").size() == 1U);
    }
}

RC_GTEST_PROP(Property, ADamagedCollisionSourceIsRefusedOrValid, ()) {
    static const Bytes whole = converted(small_scene().glb(), {.collision = Collision::mesh}).renditions.back().bytes;
    Bytes file = whole;
    damage(file);
    const auto source = read_collision(file);
    if (source) {
        assert_usable(*source);
    } else {
        RC_ASSERT(!source.error().refusals.at(0).remedy.empty());
    }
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
