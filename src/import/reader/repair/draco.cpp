#include <draco/compression/decode.h>

#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

using gltf::Component;

constexpr std::string_view extension_name = "KHR_draco_mesh_compression";

struct Decoding {
    std::vector<JsonView> views;
    std::vector<JsonView> accessors;
    Indices filled;  ///< Accessors that have been given their data.
    std::uint64_t bytes = 0;
};

template <typename Stored>
std::optional<Bytes> values_as(const draco::PointAttribute& attribute, std::size_t points, std::size_t width,
                               std::size_t stride) {
    Bytes bytes(points * stride);
    for (std::uint32_t point = 0; point < points; ++point) {
        std::array<Stored, 4> value{};
        const draco::AttributeValueIndex at = attribute.mapped_index(draco::PointIndex(point));
        if (at.value() >= attribute.size() ||
            !attribute.ConvertValue(at, static_cast<std::int8_t>(width), value.data()))
            return std::nullopt;
        std::memcpy(&bytes[point * stride], value.data(), width * sizeof(Stored));
    }
    return bytes;
}

std::optional<Bytes> values_of(const draco::PointAttribute& attribute, Component component, std::size_t points,
                               std::size_t width, std::size_t stride) {
    switch (component) {
        case Component::i8: return values_as<std::int8_t>(attribute, points, width, stride);
        case Component::u8: return values_as<std::uint8_t>(attribute, points, width, stride);
        case Component::i16: return values_as<std::int16_t>(attribute, points, width, stride);
        case Component::u16: return values_as<std::uint16_t>(attribute, points, width, stride);
        case Component::u32: return values_as<std::uint32_t>(attribute, points, width, stride);
        case Component::f32: break;
    }
    return values_as<float>(attribute, points, width, stride);
}

/// Draco rounds each component alone, which breaks what glTF requires of them together.
void undo_rounding(std::string_view name, bool has_more_weights, std::size_t width, Bytes& floats) {
    const std::size_t size = width * sizeof(float);
    for (std::size_t at = 0; at < floats.size(); at += size) {
        Vec4 value(0);
        std::memcpy(&value.x, &floats[at], size);
        const float length = glm::length(Vec3(value));
        const float sum = value.x + value.y + value.z + value.w;
        if ((name == "NORMAL" || name == "TANGENT") && length > 0 && std::abs(length - 1) > 1e-5F)
            value = Vec4(Vec3(value) / length, value.w);
        if (name == "TANGENT") value.w = value.w < 0 ? -1 : 1;
        if (name == "WEIGHTS_0" && !has_more_weights && sum > 0) value /= sum;
        if (name.starts_with("COLOR_")) value = glm::clamp(value, 0.0F, 1.0F);
        std::memcpy(&floats[at], &value.x, size);
    }
}

/// Gives an accessor its data and returns its index: a copy's, if another primitive has filled it already.
std::size_t fill(Asset& asset, Decoding& decoding, std::size_t index, std::size_t view, std::size_t count) {
    Json accessor = decoding.accessors[index].copy();
    for (const std::string_view stale : {"byteOffset", "sparse", "min", "max"}) accessor.erase(stale);
    accessor["bufferView"] = view;
    accessor["count"] = count;
    if (!decoding.filled.insert(index).second) return append(asset.json["accessors"], std::move(accessor));
    asset.json["accessors"].at(index) = std::move(accessor);
    return index;
}

bool decode_attribute(Asset& asset, Decoding& decoding, const draco::PointCloud& cloud, std::string_view name,
                      JsonView id, JsonView primitive, Json& edited) {
    if (!primitive["attributes"][name].exists()) return true;
    const auto index = index_in(primitive["attributes"][name], decoding.accessors.size());
    const auto unique_id = index_in(id, no_index);
    const auto* attribute = unique_id ? cloud.GetAttributeByUniqueId(static_cast<std::uint32_t>(*unique_id)) : nullptr;
    if (!index || !attribute) return false;
    const JsonView declared = decoding.accessors[*index];
    constexpr std::array<std::string_view, 4> types{"SCALAR", "VEC2", "VEC3", "VEC4"};
    const auto width = static_cast<std::size_t>(std::ranges::find(types, declared["type"].text()) - types.begin()) + 1;
    const std::uint64_t code = declared["componentType"].whole_number().value_or(0);
    if (width > types.size() || code < 5120 || code > 5126 || code == 5124) return false;

    const auto component = static_cast<Component>(code);
    const std::size_t size = width * gltf::size_of(component);
    const std::size_t stride = (size + 3) / 4 * 4;
    auto bytes = values_of(*attribute, component, cloud.num_points(), width, stride);
    if (!bytes) return false;
    if (component == Component::f32) undo_rounding(name, primitive["attributes"]["WEIGHTS_1"].exists(), width, *bytes);
    const std::size_t view = add_view(asset, keep(asset, std::move(*bytes)), gltf::Target::vertices);
    if (stride != size) asset.json["bufferViews"].at(view)["byteStride"] = stride;
    const std::size_t accessor = fill(asset, decoding, *index, view, cloud.num_points());
    edited["attributes"][name] = accessor;
    if (name != "POSITION") return true;
    // These are checked against the vertices later, and kept if they are right.
    for (const std::string_view bound : {"min", "max"})
        if (declared[bound].exists()) asset.json["accessors"].at(accessor)[bound] = declared[bound].copy();
    return true;
}

void decode_indices(Asset& asset, Decoding& decoding, const draco::Mesh& mesh, JsonView primitive, Json& edited) {
    // glTF reserves index 65535 of a 16-bit list.
    const Component component = mesh.num_points() <= 65535 ? Component::u16 : Component::u32;
    Bytes bytes;
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& corner : mesh.face(face)) {
            if (component == Component::u16) {
                append_little(bytes, static_cast<std::uint16_t>(corner.value()));
            } else {
                append_little(bytes, corner.value());
            }
        }
    }
    const std::size_t count = std::size_t{mesh.num_faces()} * 3;
    const std::size_t view = add_view(asset, keep(asset, std::move(bytes)), gltf::Target::indices);
    const auto declared = index_in(primitive["indices"], decoding.accessors.size());
    const std::size_t index =
        declared ? fill(asset, decoding, *declared, view, count)
                 : append(asset.json["accessors"], Json::object({{"bufferView", view}, {"count", count}}));
    asset.json["accessors"].at(index)["type"] = "SCALAR";
    asset.json["accessors"].at(index)["componentType"] = static_cast<int>(component);
    edited["indices"] = index;
    if (primitive["mode"].exists()) edited["mode"] = 4;
}

/// Morph targets are never compressed, and neither need every attribute be, so they must have the same vertices.
bool plain_attributes_fit(const Decoding& decoding, JsonView primitive, JsonView compressed, std::size_t points) {
    std::vector<JsonView> plain;
    for (const auto& [name, index] : primitive["attributes"].members())
        if (!compressed[name].exists()) plain.push_back(index);
    for (const JsonView& target : primitive["targets"].items())
        for (const auto& [name, index] : target.members()) plain.push_back(index);
    return std::ranges::all_of(plain, [&](JsonView value) {
        const auto index = index_in(value, decoding.accessors.size());
        return index && decoding.accessors[*index]["count"].whole_number() == points;
    });
}

std::unique_ptr<draco::PointCloud> decompressed(ByteView bytes) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    auto cloud = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
    return cloud.ok() ? std::move(cloud).value() : nullptr;
}

StepResult decode_primitive(Asset& asset, Decoding& decoding, JsonView primitive, Json& edited,
                            const std::string& where, const Policy& policy) {
    const auto damaged = [&](std::string_view fault) {
        return refused({.code = Code::draco_compression,
                        .message = concat("A mesh compressed with Draco cannot be decoded: ", fault, "."),
                        .where = where,
                        .remedy = "Export again with mesh compression turned off."});
    };
    const JsonView extension = primitive["extensions"][extension_name];
    const auto view = index_in(extension["bufferView"], decoding.views.size());
    const auto bytes = view ? bytes_in(asset, decoding.views[*view]) : std::nullopt;
    const auto cloud = bytes ? decompressed(*bytes) : nullptr;
    if (!cloud || cloud->num_points() == 0) return damaged("its data is missing or damaged");
    if (!plain_attributes_fit(decoding, primitive, extension["attributes"], cloud->num_points()))
        return damaged("its morph targets or other attributes are for another number of vertices");

    const auto* mesh = dynamic_cast<const draco::Mesh*>(cloud.get());
    const auto attributes = extension["attributes"].members();
    // The least that an attribute's element and a triangle can take.
    decoding.bytes += attributes.size() * 4 * cloud->num_points() + (mesh ? std::uint64_t{6} * mesh->num_faces() : 0);
    if (StepResult fits = check_decoded_size(decoding.bytes, policy); !fits) return fits;
    for (const auto& [name, id] : attributes)
        if (!decode_attribute(asset, decoding, *cloud, name, id, primitive, edited))
            return damaged(concat("its attribute ", in_quotes(name), " is not as the file describes it"));
    if (mesh && mesh->num_faces() > 0) decode_indices(asset, decoding, *mesh, primitive, edited);
    return {};
}

}  // namespace

StepResult decode_draco(Asset& asset, const Policy& policy) {
    Decoding decoding{.views = asset.root()["bufferViews"].items(), .accessors = asset.root()["accessors"].items()};
    // Primitives that differ only in material share their data, and still do afterwards.
    std::map<std::string, Json> done;
    StepResult outcome;
    each_primitive(asset, [&](JsonView primitive, Json& edited, const std::string& where) {
        const JsonView extension = primitive["extensions"][extension_name];
        if (!outcome || !extension.exists()) return;
        const std::string key =
            Json::array({extension.copy(), primitive["attributes"].copy(), primitive["indices"].copy()}).compact();
        if (const auto same = done.find(key); same != done.end() && primitive["indices"].exists()) {
            for (const std::string_view part : {"attributes", "indices"}) edited[part] = same->second[part];
            if (primitive["mode"].whole_number() > 4U) edited["mode"] = 4;
            return;
        }
        outcome = decode_primitive(asset, decoding, primitive, edited, where, policy);
        done[key] = edited;
    });
    if (!outcome || done.empty()) return outcome;
    note_change(asset,
                {.code = Code::geometry_decoded,
                 .message = concat("The Draco compression of ", counted(done.size(), "primitive"), " was undone."),
                 .found = "Draco"});
    refresh(asset);
    return {};
}

}  // namespace meshsmith::import::repairs
