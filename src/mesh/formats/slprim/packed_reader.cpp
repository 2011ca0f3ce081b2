#include "mesh/formats/slprim/packed_reader.hpp"

#include <numbers>

#include "base/bytes.hpp"
#include "base/hash.hpp"

namespace meshsmith::slprim {
namespace {

using llsd::Uuid;

/// Reads a bit mask of faces, where zero ends a field. Bits for faces that no prim has fall off the top.
std::uint64_t read_mask(ByteReader& reader) {
    std::uint64_t mask = 0;
    for (std::uint8_t group = 0x80; (group & 0x80) != 0 && reader.remaining() > 0;) {
        group = reader.little<std::uint8_t>();
        mask = mask << 7 | (group & 0x7f);
    }
    return mask;
}

/// A value for every face, and then those for the faces of each mask.
template <typename Value, typename Set>
void read_field(ByteReader& reader, TextureEntry& faces, const Set& set) {
    for (std::uint64_t mask = ~std::uint64_t{0}; mask != 0; mask = read_mask(reader)) {
        const auto value = reader.little<Value>();
        for (std::size_t face = 0; face < faces.size(); ++face)
            if ((mask >> face & 1) != 0) set(faces[face], value);
    }
}

float unpacked_offset(std::int16_t packed) {
    return static_cast<float>(packed) / 32767;
}

TextByFace read_materials(ByteReader& reader) {
    TextByFace materials;
    for (int count = reader.little<std::uint8_t>(); count > 0; --count) {
        const std::size_t face = reader.little<std::uint8_t>();
        std::string id = id_text(reader.little<Uuid>());
        if (face < most_faces && !id.empty()) materials[face] = std::move(id);
    }
    return materials;
}

}  // namespace

std::string id_text(const Uuid& id) {
    return id == Uuid{} ? "" : uuid_text(id);
}

std::optional<TextureEntry> read_texture_entry(ByteView bytes) {
    TextureEntry faces;
    if (bytes.empty()) return faces;
    ByteReader reader(bytes);
    read_field<Uuid>(reader, faces, [](FaceEntry& face, const Uuid& id) { face.look.texture = id_text(id); });
    read_field<std::array<std::uint8_t, 4>>(reader, faces, [](FaceEntry& face, const auto& inverted) {
        for (int k = 0; k < 4; ++k) face.look.tint[k] = static_cast<float>(255 - inverted[k]) / 255;
    });
    read_field<float>(reader, faces, [](FaceEntry& face, float repeats) { face.look.repeats.x = repeats; });
    read_field<float>(reader, faces, [](FaceEntry& face, float repeats) { face.look.repeats.y = repeats; });
    read_field<std::int16_t>(
        reader, faces, [](FaceEntry& face, std::int16_t offset) { face.look.offset.x = unpacked_offset(offset); });
    read_field<std::int16_t>(
        reader, faces, [](FaceEntry& face, std::int16_t offset) { face.look.offset.y = unpacked_offset(offset); });
    read_field<std::int16_t>(reader, faces, [](FaceEntry& face, std::int16_t turn) {
        face.look.rotation = static_cast<float>(turn / 32768.0 * 2 * std::numbers::pi);
    });
    read_field<std::uint8_t>(reader, faces, [](FaceEntry& face, std::uint8_t bits) {
        face.look.fullbright = (bits & 0x20) != 0;
        face.is_bumpy_or_shiny = (bits & ~0x20) != 0;
    });
    read_field<std::uint8_t>(reader, faces, [](FaceEntry& face, std::uint8_t bits) {
        face.has_media = (bits & 1) != 0;
        face.is_planar = (bits & 6) != 0;
    });
    // Entries from before glow and legacy materials end sooner.
    if (reader.remaining() > 0)
        read_field<std::uint8_t>(reader, faces, [](FaceEntry& face, std::uint8_t glow) { face.glows = glow > 0; });
    if (reader.remaining() >= sizeof(Uuid))
        read_field<Uuid>(reader, faces, [](FaceEntry& face, const Uuid& id) { face.legacy_material = id_text(id); });
    if (reader.failed()) return std::nullopt;
    return faces;
}

std::optional<ExtraParams> read_extra_params(ByteView bytes) {
    ExtraParams parameters;
    if (bytes.empty()) return parameters;
    ByteReader reader(bytes);
    for (int count = reader.little<std::uint8_t>(); count > 0; --count) {
        const auto type = reader.little<std::uint16_t>();
        ByteReader data(reader.take(reader.little<std::uint32_t>()));
        if (type == 0x30 || type == 0x60)
            parameters.sculpt = {.asset = id_text(data.little<Uuid>()), .type = data.little<std::uint8_t>()};
        if (type == 0x80) parameters.materials = read_materials(data);
        parameters.is_flexible |= type == 0x10;
        parameters.is_light |= type == 0x20;
        parameters.is_reflection_probe |= type == 0x90;
        if (reader.failed() || data.failed()) return std::nullopt;
    }
    return parameters;
}

std::optional<TextByFace> read_material_overrides(ByteView bytes) {
    TextByFace overrides;
    if (bytes.empty()) return overrides;
    ByteReader reader(bytes);
    for (int count = reader.little<std::uint8_t>(); count > 0; --count) {
        const std::size_t face = reader.little<std::uint8_t>();
        const std::string_view text = text_of(reader.take(reader.little<std::uint16_t>()));
        if (face < most_faces && !text.empty()) overrides[face] = text;
    }
    if (reader.failed()) return std::nullopt;
    return overrides;
}

}  // namespace meshsmith::slprim
