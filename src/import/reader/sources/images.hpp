#pragma once

#include <expected>
#include <string>

#include "import/reader/sources/image_library.hpp"

namespace meshsmith::import {

/// The name of an image's format, such as "PNG" or "KTX2", by its content. It is empty if that is not known.
[[nodiscard]] std::string image_format(ByteView file);

/// Decodes a PNG, JPEG, WebP, TGA, BMP, TIFF, EXR, HDR, PSD, DDS or GIF of up to 16,384 pixels a side. The error is a
/// phrase, such as "it is empty". This throws if meshsmith-images.so is needed and does not lie beside the program.
[[nodiscard]] std::expected<Picture, std::string> decode_image(ByteView file,
                                                               ImageContent content = ImageContent::colour);

}  // namespace meshsmith::import
