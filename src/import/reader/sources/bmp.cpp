// Windows bitmaps: BITMAPCOREHEADER, and BITMAPINFOHEADER up to version 5.
#include <cstdlib>

#include "base/bytes.hpp"
#include "import/reader/sources/rasters.hpp"

namespace meshsmith::import {
namespace {

enum class Compression : std::uint32_t { none = 0, runs_of_8 = 1, runs_of_4 = 2, masks = 3, masks_with_alpha = 6 };

constexpr Texel black{0, 0, 0, 255};

struct Layout {
    std::int64_t width = 0;
    std::int64_t height = 0;  ///< Negative if the top row is first.
    unsigned bits = 0;
    Compression compression = Compression::none;
    std::array<std::uint32_t, 4> masks{};
    std::vector<Texel> palette;  ///< With an entry for every index.
    ByteView pixels;

    [[nodiscard]] PixelSize size() const {
        return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(std::abs(height))};
    }
    [[nodiscard]] bool has_masks() const {
        return compression == Compression::masks || compression == Compression::masks_with_alpha;
    }
    [[nodiscard]] bool is_readable() const {
        if (compression == Compression::runs_of_8) return bits == 8;
        if (compression == Compression::runs_of_4) return bits == 4;
        if (has_masks()) return bits == 16 || bits == 24 || bits == 32;
        return compression == Compression::none && (bits == 24 || (std::has_single_bit(bits) && bits <= 32));
    }
};

std::expected<Layout, std::string> read_layout(ByteView file) {
    constexpr std::size_t file_header_size = 14;
    ByteReader in(file);
    in.take(10);
    const std::size_t stated_start = in.little<std::uint32_t>();
    const std::size_t header_size = in.little<std::uint32_t>();
    const bool is_core = header_size == 12;
    if (!is_core && header_size < 40)
        return std::unexpected(std::string(in.failed() ? ends_early : "its header is damaged"));

    Layout layout;
    layout.width = is_core ? in.little<std::uint16_t>() : in.little<std::int32_t>();
    layout.height = is_core ? in.little<std::uint16_t>() : in.little<std::int32_t>();
    in.take(2);
    layout.bits = in.little<std::uint16_t>();
    std::size_t colours = 0;
    if (!is_core) {
        layout.compression = in.little<Compression>();
        in.take(12);
        colours = in.little<std::uint32_t>();
        in.take(4);
    }
    layout.masks = layout.bits == 16 ? std::array{0x7c00U, 0x3e0U, 0x1fU, 0U}
                                     : std::array{0xff0000U, 0xff00U, 0xffU, layout.bits == 32 ? 0xff000000U : 0U};
    if (layout.has_masks()) {
        const std::size_t count = header_size >= 56 || layout.compression == Compression::masks_with_alpha ? 4 : 3;
        for (std::size_t i = 0; i < 4; ++i) layout.masks[i] = i < count ? in.little<std::uint32_t>() : 0;
    }
    in.take(std::max(file_header_size + header_size, in.position()) - in.position());
    if (in.failed()) return std::unexpected(std::string(ends_early));
    if (!layout.is_readable()) return std::unexpected("its kind of compression or its depth is not known");
    if (auto fault = size_fault(layout.width, std::abs(layout.height))) return std::unexpected(std::move(*fault));

    if (layout.bits <= 8) layout.palette.assign(std::size_t{1} << layout.bits, black);
    for (std::size_t i = 0; i < layout.palette.size() && (colours == 0 || i < colours); ++i) {
        if (in.position() == stated_start) break;
        const ByteView entry = in.take(is_core ? 3 : 4);
        if (!in.failed()) layout.palette[i] = {entry[2], entry[1], entry[0], 255};
    }
    const std::size_t start = std::max(stated_start, in.position());
    if (in.failed() || start > file.size()) return std::unexpected(std::string(ends_early));
    layout.pixels = file.subspan(start);
    return layout;
}

unsigned index_at(ByteView row, std::size_t x, unsigned bits) {
    return row[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1U << bits) - 1);
}

Texel unpacked(ByteView bytes, const std::array<std::uint32_t, 4>& masks) {
    std::uint32_t packed = 0;
    std::memcpy(&packed, bytes.data(), bytes.size());
    Texel texel = black;
    for (std::size_t i = 0; i < 4; ++i)
        if (masks[i] != 0)
            texel[i] = static_cast<std::uint8_t>((std::uint64_t{packed & masks[i]} * 255 + masks[i] / 2) / masks[i]);
    return texel;
}

image::Decoded read_rows(const Layout& layout) {
    const auto [width, height] = layout.size();
    const std::size_t used = (std::size_t{width} * layout.bits + 7) / 8;
    const std::size_t stride = (used + 3) / 4 * 4;
    if (layout.pixels.size() < stride * (height - 1) + used) return std::unexpected(std::string(ends_early));
    Picture picture = filled_picture(layout.size(), black);
    const std::size_t step = layout.bits / 8;
    for (std::size_t y = 0; y < height; ++y) {
        const ByteView row = layout.pixels.subspan(y * stride, used);
        for (std::size_t x = 0; x < width; ++x)
            picture.texels[y * width + x] = layout.bits <= 8 ? layout.palette[index_at(row, x, layout.bits)]
                                                             : unpacked(row.subspan(x * step, step), layout.masks);
    }
    return picture;
}

image::Decoded read_runs(const Layout& layout) {
    constexpr unsigned end_of_row = 0;
    constexpr unsigned end_of_picture = 1;
    constexpr unsigned jump = 2;
    const auto [width, height] = layout.size();
    Picture picture = filled_picture(layout.size(), layout.palette.front());
    ByteReader in(layout.pixels);
    std::size_t x = 0;
    std::size_t y = 0;
    const auto put = [&](unsigned index) {
        if (x < width) picture.texels[y * width + x++] = layout.palette[index];
    };
    while (y < height && (y + 1 < height || x < width)) {
        const unsigned count = in.little<std::uint8_t>();
        const ByteView value = in.take(1);
        if (in.failed()) return std::unexpected(std::string(ends_early));
        if (count > 0) {
            for (unsigned i = 0; i < count; ++i) put(index_at(value, i % (8 / layout.bits), layout.bits));
        } else if (value[0] == end_of_picture) {
            break;
        } else if (value[0] == end_of_row) {
            x = 0;
            ++y;
        } else if (value[0] == jump) {
            x += in.little<std::uint8_t>();
            y += in.little<std::uint8_t>();
        } else {
            const ByteView literal = in.take((std::size_t{value[0]} * layout.bits + 15) / 16 * 2);
            for (unsigned i = 0; i < value[0] && !in.failed(); ++i) put(index_at(literal, i, layout.bits));
        }
    }
    return picture;
}

}  // namespace

image::Decoded decode_bmp(ByteView file) {
    const auto layout = read_layout(file);
    if (!layout) return std::unexpected(layout.error());
    const bool has_runs = layout->compression != Compression::none && !layout->has_masks();
    image::Decoded picture = has_runs ? read_runs(*layout) : read_rows(*layout);
    if (!picture) return picture;
    if (layout->height > 0) flip_rows(*picture);
    ignore_blank_alpha(*picture);
    return picture;
}

}  // namespace meshsmith::import
