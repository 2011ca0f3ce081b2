#include <cmath>

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include "import/reader/sources/image_library.hpp"

namespace meshsmith::import {
namespace {

constexpr std::string_view damaged = "it is damaged or cut short";

/// How a file's channels become a texel.
struct Layout {
    int channels = 0;  ///< How many are read. A file may have further layers.
    int alpha = -1;
    bool is_grey = false;
    bool is_two_channel_normal = false;
    bool is_premultiplied = false;
    bool needs_srgb = false;
};

Layout layout_of(const OIIO::ImageSpec& spec, std::string_view format, ImageContent content) {
    Layout layout;
    layout.is_two_channel_normal =
        format == "dds" && spec.nchannels == 2 && spec.get_string_attribute("compression") == "BC5";
    layout.channels = std::min(spec.nchannels, 4);
    if (spec.alpha_channel > 0 && spec.alpha_channel < layout.channels) layout.alpha = spec.alpha_channel;
    // The library does not mark the alpha of a GIF, or of a grey TGA or PSD.
    if (format == "gif" || ((format == "targa" || format == "psd") && layout.channels == 2))
        layout.alpha = layout.channels - 1;
    layout.is_grey = (layout.channels < 3 || layout.alpha == 1) && !layout.is_two_channel_normal;
    layout.is_premultiplied = layout.alpha >= 0 && (format == "openexr" || format == "tiff") &&
                              spec.get_int_attribute("oiio:UnassociatedAlpha") == 0;
    // Light that is stored in floating point is linear.
    layout.needs_srgb = content == ImageContent::colour && spec.format.is_floating_point();
    return layout;
}

std::uint8_t as_byte(float value) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): The value is positive, and `lround` is several times as slow.
    return value > 0 ? static_cast<std::uint8_t>(std::min(value, 1.F) * 255 + 0.5F) : 0;
}

Texel texel_of(const float* channels, const Layout& layout) {
    const float alpha = layout.alpha < 0 ? 1 : channels[layout.alpha];
    Texel texel{0, 0, 0, as_byte(alpha)};
    if (layout.is_two_channel_normal) {
        const float x = 2 * channels[0] - 1;
        const float y = 2 * channels[1] - 1;
        const float z = std::sqrt(std::max(0.F, 1 - x * x - y * y));
        return {as_byte(channels[0]), as_byte(channels[1]), as_byte((z + 1) / 2), 255};
    }
    for (int i = 0; i < 3; ++i) {
        float value = channels[layout.is_grey ? 0 : i];
        if (layout.is_premultiplied && alpha > 0) value /= alpha;
        if (layout.needs_srgb)
            value = value <= 0.0031308F ? 12.92F * value : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
        texel[i] = as_byte(value);
    }
    return texel;
}

/// Reads a band of rows at a time, so that memory is only used for what the file really holds.
std::expected<Picture, std::string> read_picture(OIIO::ImageInput& input, const Layout& layout) {
    const OIIO::ImageSpec spec = input.spec();
    Picture picture{.size = {static_cast<std::uint32_t>(spec.width), static_cast<std::uint32_t>(spec.height)}};
    picture.texels.reserve(picture.size.area());
    const bool is_tiled = spec.tile_width > 0 && spec.tile_height > 0;
    const int band = is_tiled ? spec.tile_height : 256;
    std::vector<float> values;
    for (int row = 0; row < spec.height; row += band) {
        const int rows = std::min(band, spec.height - row);
        const int top = spec.y + row;
        values.resize(std::size_t{picture.size.width} * rows * layout.channels);
        if (is_tiled ? !input.read_tiles(0, 0, spec.x, spec.x + spec.width, top, top + rows, spec.z, spec.z + 1, 0,
                                         layout.channels, OIIO::TypeFloat, values.data())
                     : !input.read_scanlines(0, 0, top, top + rows, spec.z, 0, layout.channels, OIIO::TypeFloat,
                                             values.data()))
            return std::unexpected(std::string(damaged));
        for (std::size_t at = 0; at < values.size(); at += layout.channels)
            picture.texels.push_back(texel_of(&values[at], layout));
    }
    return picture;
}

/// A copy of a DDS whose block format is "typeless", which the library refuses, marked as the ordinary kind. It is
/// empty for any other file.
Bytes with_typed_blocks(ByteView dds) {
    constexpr std::size_t four_cc_at = 84;
    constexpr std::size_t dxgi_format_at = 128;
    constexpr std::array<std::uint8_t, 7> typeless{70, 73, 76, 79, 82, 94, 97};
    if (dds.size() <= dxgi_format_at || !std::ranges::equal(dds.subspan(four_cc_at, 4), std::string_view("DX10")) ||
        !std::ranges::contains(typeless, dds[dxgi_format_at]))
        return {};
    Bytes typed(std::from_range, dds);
    ++typed[dxgi_format_at];
    return typed;
}

std::expected<Picture, std::string> decode(const ImageJob& job) {
    // The importer is one of several that run at once.
    [[maybe_unused]] static const bool is_set_up = OIIO::attribute("threads", 1) && OIIO::attribute("exr_threads", -1);
    // Naming the reader keeps the file from the library's dozens of others.
    const std::string format(job.reader);
    const Bytes mended = format == "dds" ? with_typed_blocks(job.file) : Bytes();
    OIIO::Filesystem::IOMemReader memory(mended.empty() ? job.file.data() : mended.data(), job.file.size());
    const auto input = OIIO::ImageInput::create(format);
    if (!input || !input->set_ioproxy(&memory)) throw std::runtime_error("OpenImageIO cannot read " + format);
    OIIO::ImageSpec settings;
    settings["oiio:UnassociatedAlpha"] = 1;
    settings["bmp:monochrome_detect"] = 0;
    OIIO::ImageSpec spec;
    std::expected<Picture, std::string> picture = std::unexpected(std::string(damaged));
    if (input->open("image." + format, spec, settings) && spec.nchannels > 0 && !spec.deep) {
        if (auto fault = job.size_fault(spec.width, spec.height)) return std::unexpected(std::move(*fault));
        picture = read_picture(*input, layout_of(spec, format, job.content));
    }
    // The library prints any error that nobody has asked for.
    (void)input->geterror();
    (void)OIIO::geterror();
    return picture;
}

}  // namespace

void meshsmith_decode_image(const ImageJob& job, std::expected<Picture, std::string>& result) {
    result = decode(job);
}

}  // namespace meshsmith::import
