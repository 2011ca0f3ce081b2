// Truevision TGA File Format Specification, version 2.0.
#include "base/bytes.hpp"
#include "import/reader/sources/rasters.hpp"

namespace meshsmith::import {
namespace {

enum class Kind { paletted = 1, colour = 2, grey = 3 };

struct Header {
    unsigned id_size = 0;
    unsigned has_palette = 0;
    unsigned type = 0;
    unsigned first_entry = 0;
    unsigned entries = 0;
    unsigned entry_bits = 0;
    std::uint32_t screen_position = 0;
    PixelSize size;
    unsigned bits = 0;
    unsigned descriptor = 0;

    [[nodiscard]] Kind kind() const { return static_cast<Kind>(type & ~8U); }
    [[nodiscard]] bool has_runs() const { return (type & 8) != 0; }
    [[nodiscard]] bool declares_alpha() const { return (descriptor & 0x0f) != 0; }
    [[nodiscard]] bool starts_at_right() const { return (descriptor & 0x10) != 0; }
    [[nodiscard]] bool starts_at_top() const { return (descriptor & 0x20) != 0; }
};

Header read_header(ByteReader& in) {
    const auto byte = [&] { return in.little<std::uint8_t>(); };
    const auto word = [&] { return in.little<std::uint16_t>(); };
    return {byte(),           byte(), byte(), word(), word(), byte(), in.little<std::uint32_t>(),
            {word(), word()}, byte(), byte()};
}

bool is_colour_depth(unsigned bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

/// The fourth of four bytes is alpha even if undeclared, as many writers leave it. The top bit of two bytes is not.
Texel colour_of(ByteView bytes, const Header& header) {
    if (bytes.size() > 2) return {bytes[2], bytes[1], bytes[0], bytes.size() == 4 ? bytes[3] : std::uint8_t{255}};
    const unsigned packed = load<std::uint16_t>(bytes.data());
    const auto channel = [&](int shift) { return static_cast<std::uint8_t>(((packed >> shift & 31) * 255 + 15) / 31); };
    const bool is_clear = header.declares_alpha() && header.bits != 15 && packed < 0x8000;
    return {channel(10), channel(5), channel(0), static_cast<std::uint8_t>(is_clear ? 0 : 255)};
}

std::optional<Texel> texel_of(ByteView bytes, const Header& header, const std::vector<Texel>& palette) {
    if (header.kind() == Kind::colour) return colour_of(bytes, header);
    if (header.kind() == Kind::grey)
        return Texel{bytes[0], bytes[0], bytes[0], bytes.size() == 2 ? bytes[1] : std::uint8_t{255}};
    const unsigned index = bytes.size() == 2 ? load<std::uint16_t>(bytes.data()) : bytes[0];
    if (index < header.first_entry || index - header.first_entry >= palette.size()) return std::nullopt;
    return palette[index - header.first_entry];
}

/// The extension area can say that the fourth channel is not alpha.
bool disowns_alpha(ByteView file) {
    constexpr std::size_t footer_size = 26;
    constexpr std::size_t attributes_type = 494;
    if (file.size() < footer_size || !text_of(file.last(18)).starts_with("TRUEVISION-XFILE")) return false;
    const std::uint64_t area = load<std::uint32_t>(file.last(footer_size).data());
    const auto type = slice(file, area + attributes_type, 1);
    return area != 0 && type && type->front() < 3;
}

}  // namespace

bool is_tga(ByteView file) {
    ByteReader in(file);
    const Header header = read_header(in);
    if (in.failed() || header.has_palette > 1 || header.size.area() == 0 || header.descriptor >= 0x40) return false;
    if (header.has_palette == 1 && !is_colour_depth(header.entry_bits)) return false;
    if (header.kind() == Kind::colour) return is_colour_depth(header.bits);
    return (header.bits == 8 || header.bits == 16) &&
           (header.kind() == Kind::grey || (header.kind() == Kind::paletted && header.has_palette == 1));
}

image::Decoded decode_tga(ByteView file) {
    if (!is_tga(file)) return std::unexpected("its header is damaged");
    ByteReader in(file);
    const Header header = read_header(in);
    if (auto fault = size_fault(header.size.width, header.size.height)) return std::unexpected(std::move(*fault));
    in.take(header.id_size);
    std::vector<Texel> palette;
    for (unsigned i = 0; i < header.entries * header.has_palette; ++i)
        if (const ByteView entry = in.take((header.entry_bits + 7) / 8); !in.failed())
            palette.push_back(colour_of(entry, header));

    // The picture grows as it is read, so a header alone cannot claim memory.
    Picture picture{.size = header.size};
    std::vector<Texel>& texels = picture.texels;
    while (texels.size() < header.size.area()) {
        const unsigned packet = header.has_runs() ? in.little<std::uint8_t>() : 0x7fU;
        const std::size_t count = std::min<std::size_t>((packet & 0x7f) + 1, header.size.area() - texels.size());
        const std::size_t repeats = packet >= 0x80 ? count : 1;
        for (std::size_t done = 0; done < count; done += repeats) {
            const ByteView bytes = in.take((header.bits + 7) / 8);
            if (in.failed()) return std::unexpected(std::string(ends_early));
            const std::optional<Texel> texel = texel_of(bytes, header, palette);
            if (!texel) return std::unexpected("a pixel is not in its palette");
            texels.insert(texels.end(), repeats, *texel);
        }
    }
    if (header.starts_at_right()) std::ranges::reverse(texels);
    if (header.starts_at_top() == header.starts_at_right()) flip_rows(picture);
    if (!header.declares_alpha() && disowns_alpha(file))
        for (Texel& texel : texels) texel[3] = 255;
    ignore_blank_alpha(picture);
    return picture;
}

}  // namespace meshsmith::import
