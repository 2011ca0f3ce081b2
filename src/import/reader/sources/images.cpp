#include "import/reader/sources/images.hpp"

#include <webp/decode.h>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "import/reader/sources/rasters.hpp"
#include "mesh/formats/image/header.hpp"

namespace meshsmith::import {
namespace {

using namespace std::string_view_literals;

constexpr auto signatures = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"BM", "BMP"},
    {"DDS ", "DDS"},
    {"II*\0"sv, "TIFF"},
    {"MM\0*"sv, "TIFF"},
    {"II+\0"sv, "TIFF"},
    {"MM\0+"sv, "TIFF"},
    {"8BPS", "PSD"},
    {"\xabKTX 20", "KTX2"},
    {"\xabKTX 11", "KTX"},
    {"v/1\x01", "EXR"},
    {"GIF8", "GIF"},
    {"#?RADIANCE", "HDR"},
});

image::Decoded decode_webp(ByteView file) {
    WebPBitstreamFeatures features{};
    if (WebPGetFeatures(file.data(), file.size(), &features) != VP8_STATUS_OK)
        return std::unexpected("its header is damaged");
    if (features.has_animation != 0) return std::unexpected("it is animated");
    if (auto fault = size_fault(features.width, features.height)) return std::unexpected(std::move(*fault));
    Picture picture =
        filled_picture({static_cast<std::uint32_t>(features.width), static_cast<std::uint32_t>(features.height)}, {});
    if (WebPDecodeRGBAInto(file.data(), file.size(), reinterpret_cast<std::uint8_t*>(picture.texels.data()),
                           picture.texels.size() * sizeof(Texel), features.width * 4) == nullptr)
        return std::unexpected("it is damaged or cut short");
    return picture;
}

}  // namespace

std::string image_format(ByteView file) {
    const std::string_view type = image::media_type(file);
    if (type == image::png_type) return "PNG";
    if (type == image::jpeg_type) return "JPEG";
    if (type == image::j2c_type) return "JPEG 2000";
    if (type == "image/webp") return "WebP";
    if (type == "image/avif") return "AVIF";
    for (const auto& [signature, name] : signatures)
        if (text_of(file).starts_with(signature)) return std::string(name);
    return is_tga(file) ? "TGA" : "";
}

std::expected<Picture, std::string> decode_image(ByteView file) {
    const std::string format = image_format(file);
    if (format == "WebP") return decode_webp(file);
    if (format == "TGA") return decode_tga(file);
    if (format == "BMP") return decode_bmp(file);
    if (file.empty()) return std::unexpected("it is empty");
    if (text_of(file).starts_with("version https://git-lfs")) return std::unexpected("it is a Git LFS pointer");
    if (format.empty()) return std::unexpected("it is not a PNG, JPEG, WebP, TGA or BMP image");
    if (format != "PNG" && format != "JPEG") return std::unexpected(concat("its format, ", format, ", is not read"));

    const PixelSize size = image::declared_size(file).value_or(PixelSize{});
    if (auto fault = size_fault(size.width, size.height)) return std::unexpected(std::move(*fault));
    if (auto fault = image::structural_fault(file)) return std::unexpected(std::move(*fault));
    return format == "PNG" ? image::decode_png(file) : image::decode_jpeg(file);
}

}  // namespace meshsmith::import
