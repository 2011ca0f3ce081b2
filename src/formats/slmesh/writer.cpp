#include "formats/slmesh/writer.hpp"

#include "core/bytes.hpp"
#include "formats/llsd/binary.hpp"
#include "formats/llsd/zlib.hpp"
#include "formats/slmesh/quantise.hpp"

namespace meshsmith::slmesh {
namespace {

/// The viewer reads floats, and a float's unused digits compress to nothing.
template <typename Vector>
llsd::Value reals(const Vector& vector) {
    llsd::Array items;
    for (int k = 0; k < Vector::length(); ++k) items.push_back({static_cast<double>(static_cast<float>(vector[k]))});
    return {std::move(items)};
}

template <typename Vector>
llsd::Value range(const Domain<Vector>& domain) {
    return {llsd::Map{{"Max", reals(domain.high)}, {"Min", reals(domain.low)}}};
}

template <typename Packed>
llsd::Value binary(const std::vector<Packed>& values) {
    const ByteView bytes = bytes_of(values);
    return {Bytes(bytes.begin(), bytes.end())};
}

llsd::Value face_value(const Face& face) {
    if (face.triangles.empty()) return {llsd::Map{{"NoGeometry", {true}}}};
    // What faces have in common stands together, so that it compresses as one repeat.
    llsd::Map map;
    map.emplace_back("NormalizedScale", reals(face.normalized_scale));
    map.emplace_back("PositionDomain", range(face.position_domain));
    if (!face.uvs.empty()) map.emplace_back("TexCoord0Domain", range(face.uv_domain));
    map.emplace_back("Position", binary(face.positions));
    if (!face.normals.empty()) map.emplace_back("Normal", binary(face.normals));
    if (!face.uvs.empty()) map.emplace_back("TexCoord0", binary(face.uvs));
    map.emplace_back("TriangleList", binary(face.triangles));
    return {std::move(map)};
}

}  // namespace

Bytes write_level(const Level& level, int effort) {
    llsd::Array faces;
    for (const Face& face : level) faces.push_back(face_value(face));
    return llsd::deflate(llsd::format_binary({std::move(faces)}), effort);
}

Bytes write_convex(const Hull& bounding_hull, const std::vector<Hull>& hulls) {
    const auto packed = [](const Hull& points) {
        std::vector<Packed3> values;
        for (const DVec3& point : points) values.push_back(pack(point, unit_box));
        return binary(values);
    };
    llsd::Map block{
        {"BoundingVerts", packed(bounding_hull)}, {"Max", reals(unit_box.high)}, {"Min", reals(unit_box.low)}};
    if (!hulls.empty()) {
        Bytes sizes;
        Hull points;
        for (const Hull& hull : hulls) {
            sizes.push_back(static_cast<std::uint8_t>(hull.size()));  // 256 is stored as 0.
            points.append_range(hull);
        }
        block.emplace_back("HullList", llsd::Value{std::move(sizes)});
        block.emplace_back("Positions", packed(points));
    }
    return llsd::deflate(llsd::format_binary({std::move(block)}), 9);
}

Bytes write_asset(const Blocks& blocks) {
    llsd::Map header;
    Bytes body;
    const auto add = [&](std::string_view key, const Bytes& block) {
        if (block.empty()) return;
        header.emplace_back(key, llsd::Map{{"offset", {static_cast<std::int32_t>(body.size())}},
                                           {"size", {static_cast<std::int32_t>(block.size())}}});
        append(body, block);
    };
    // Smallest first: the viewer's first fetch is 4,096 bytes, and it uses any block that those hold.
    for (std::size_t level = level_count; level-- > 0;) add(level_keys[level], blocks.levels[level]);
    add("physics_convex", blocks.physics_convex);
    add("physics_mesh", blocks.physics_mesh);

    Bytes asset = llsd::format_binary({std::move(header)});
    append(asset, body);
    return asset;
}

}  // namespace meshsmith::slmesh
