#include "mesh/formats/slmesh/writer.hpp"

#include "base/bytes.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "mesh/formats/llsd/zlib.hpp"
#include "mesh/formats/slmesh/quantise.hpp"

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

template <typename Item, typename Convert>
llsd::Value each(const std::vector<Item>& items, const Convert& convert) {
    llsd::Array values;
    for (const Item& item : items) values.push_back(convert(item));
    return {std::move(values)};
}

llsd::Value text(const std::string& value) {
    return {value};
}

/// Writes a matrix by columns, which are the viewer's rows. Rounding noise is zeroed, since it would not compress.
llsd::Value matrix(const DMat4& transform) {
    llsd::Array items;
    for (int column = 0; column < 4; ++column) {
        const double noise = 1e-9 * largest(glm::abs(transform[column]));
        for (int row = 0; row < 4; ++row) {
            const double value = transform[column][row];
            items.push_back({std::abs(value) > noise ? static_cast<double>(static_cast<float>(value)) : 0.0});
        }
    }
    return {std::move(items)};
}

llsd::Value weights(const std::vector<Influences>& vertices) {
    Bytes stream;
    for (const Influences& influences : vertices) {
        for (const auto& [joint, weight] : influences) {
            const auto packed = static_cast<unsigned>(std::min(weight * 65536, 65535.0F));
            for (const unsigned byte : {joint, packed & 0xff, packed >> 8})
                stream.push_back(static_cast<std::uint8_t>(byte));
        }
        if (influences.size() < viewer_influences) stream.push_back(end_of_influences);
    }
    return {std::move(stream)};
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
    if (!face.influences.empty()) map.emplace_back("Weights", weights(face.influences));
    return {std::move(map)};
}

}  // namespace

Bytes write_level(const Level& level, int effort) {
    return llsd::deflate(llsd::format_binary(each(level, face_value)), effort);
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

Bytes write_skin(const SkinBlock& skin) {
    llsd::Map block{{"joint_names", each(skin.joint_names, text)},
                    {"bind_shape_matrix", matrix(skin.bind_shape)},
                    {"inverse_bind_matrix", each(skin.inverse_binds, matrix)}};
    if (!skin.overrides.empty()) {
        block.emplace_back("alt_inverse_bind_matrix",
                           each(skin.overrides, [](const DVec3& offset) { return matrix(translation(offset)); }));
        block.emplace_back("lock_scale_if_joint_position", llsd::undefined).second.data = skin.lock_scale;
        block.emplace_back("pelvis_offset", llsd::undefined).second.data = skin.pelvis_offset;
    }
    return llsd::deflate(llsd::format_binary({std::move(block)}), 12);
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
    // No level can be worn without the skin, so that leads, unless it needs a fetch of its own anyway.
    constexpr std::size_t longest_header = 400;
    const bool skin_leads = blocks.skin.size() <= max_header_bytes - longest_header;
    if (skin_leads) add("skin", blocks.skin);
    for (std::size_t level = level_count; level-- > 0;) add(level_keys[level], blocks.levels[level]);
    if (!skin_leads) add("skin", blocks.skin);
    add("physics_convex", blocks.physics_convex);
    add("physics_mesh", blocks.physics_mesh);

    Bytes asset = llsd::format_binary({std::move(header)});
    append(asset, body);
    return asset;
}

}  // namespace meshsmith::slmesh
