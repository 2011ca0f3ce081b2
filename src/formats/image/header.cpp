#include "formats/image/header.hpp"

#include "core/bytes.hpp"

namespace meshsmith::image {
namespace {

Size png_size(ByteReader& reader) {
    reader.take(12);
    if (text_of(reader.take(4)) != "IHDR") return {};
    return {.width = reader.big<std::uint32_t>(), .height = reader.big<std::uint32_t>()};
}

Size jpeg_size(ByteReader& reader) {
    reader.take(2);
    while (!reader.failed()) {
        // Decoders skip stray bytes between segments, and fill bytes before a marker.
        if (reader.big<std::uint8_t>() != 0xff) continue;
        std::uint8_t marker = 0xff;
        while (marker == 0xff) marker = reader.big<std::uint8_t>();
        if (marker <= 0x01 || (marker >= 0xd0 && marker <= 0xd8)) continue;
        if (marker == 0xd9 || marker == 0xda) break;

        const auto length = reader.big<std::uint16_t>();
        const bool starts_frame = (marker & 0xf0) == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc;
        if (starts_frame) {
            reader.take(1);
            const auto height = reader.big<std::uint16_t>();
            return {.width = reader.big<std::uint16_t>(), .height = height};
        }
        reader.take(length < 2 ? 0 : length - 2);
    }
    return {};
}

}  // namespace

std::string_view media_type(ByteView file) {
    const std::string_view start = text_of(file);
    if (start.starts_with("\x89PNG\r\n\x1a\n")) return png_type;
    if (start.starts_with("\xff\xd8\xff")) return jpeg_type;
    if (start.starts_with("\xabKTX 20")) return "image/ktx2";
    if (start.starts_with("RIFF") && start.size() > 12 && start.substr(8).starts_with("WEBP")) return "image/webp";
    if (start.size() > 12 && start.substr(4).starts_with("ftypavif")) return "image/avif";
    if (start.starts_with("GIF8")) return "image/gif";
    if (start.starts_with("DDS ")) return "image/vnd-ms.dds";
    if (start.starts_with("BM")) return "image/bmp";
    return "unknown";
}

std::optional<Size> declared_size(ByteView file) {
    ByteReader reader(file);
    const std::string_view type = media_type(file);
    const Size size = type == png_type ? png_size(reader) : type == jpeg_type ? jpeg_size(reader) : Size{};
    if (reader.failed() || size.width == 0 || size.height == 0) return std::nullopt;
    return size;
}

}  // namespace meshsmith::image
