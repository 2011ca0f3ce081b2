#include "mesh/formats/slprim/texture_entry.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "base/bytes.hpp"
#include "mesh/formats/llsd/value.hpp"

namespace meshsmith::slprim {
namespace {

constexpr std::size_t field_count = 11;
constexpr std::uint8_t fullbright_bit = 0x20;

using Fields = std::array<Bytes, field_count>;

template <typename T>
Bytes little(T value) {
    Bytes bytes;
    append_little(bytes, value);
    return bytes;
}

Bytes packed_offset(float offset) {
    return little(static_cast<std::int16_t>(std::lround(std::clamp(offset, -1.0F, 1.0F) * 32767)));
}

Bytes packed_rotation(float radians) {
    const double turns = std::remainder(radians / (2 * std::numbers::pi), 1.0);
    return little(static_cast<std::int16_t>(std::lround(turns * 32768)));
}

/// Each channel is stored inverted, so that opaque white is zeros.
Bytes packed_tint(const glm::vec4& tint) {
    Bytes bytes;
    for (int channel = 0; channel < 4; ++channel)
        bytes.push_back(static_cast<std::uint8_t>(255 - std::lround(std::clamp(tint[channel], 0.0F, 1.0F) * 255)));
    return bytes;
}

/// The last three are media and mapping, glow, and a legacy material.
Fields fields_of(const LegacyLook& look, std::string_view legacy_material) {
    return {little(llsd::uuid_from(look.texture)),
            packed_tint(look.tint),
            little(look.repeats.x),
            little(look.repeats.y),
            packed_offset(look.offset.x),
            packed_offset(look.offset.y),
            packed_rotation(look.rotation),
            little<std::uint8_t>(look.fullbright ? fullbright_bit : 0),
            Bytes(1),
            Bytes(1),
            little(llsd::uuid_from(legacy_material))};
}

/// In groups of seven bits, the most significant first, with the top bit set on all but the last.
void append_mask(Bytes& out, std::uint64_t faces) {
    for (int shift = (static_cast<int>(std::bit_width(faces)) - 1) / 7 * 7; shift >= 0; shift -= 7)
        out.push_back(static_cast<std::uint8_t>((faces >> shift & 0x7f) | (shift > 0 ? 0x80 : 0)));
}

}  // namespace

Bytes write_texture_entry(std::span<const FaceLook> faces, std::span<const std::string> legacy_materials) {
    std::vector<Fields> by_face;
    by_face.reserve(faces.size());
    for (std::size_t face = 0; face < faces.size(); ++face)
        by_face.push_back(
            fields_of(faces[face].fallback, face < legacy_materials.size() ? legacy_materials[face] : ""));
    if (by_face.empty()) by_face.push_back(fields_of({}, ""));

    Bytes entry;
    for (std::size_t field = 0; field < field_count; ++field) {
        if (field > 0) entry.push_back(0);
        const Bytes& usual = by_face.back()[field];
        append(entry, usual);
        std::map<std::string_view, std::uint64_t> exceptions;
        for (std::size_t face = 0; face < by_face.size(); ++face)
            if (by_face[face][field] != usual) exceptions[text_of(by_face[face][field])] |= std::uint64_t{1} << face;
        for (const auto& [value, mask] : exceptions) {
            append_mask(entry, mask);
            append(entry, bytes_of(value));
        }
    }
    return entry;
}

}  // namespace meshsmith::slprim
