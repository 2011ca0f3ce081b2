#pragma once

#include <expected>
#include <string>

#include "mesh/model/picture.hpp"
#include "meshsmith/bytes.hpp"

namespace meshsmith::import {

/// "PNG", "JPEG", "WebP", "TGA" or "BMP", by its content. For a format that cannot be decoded, its name if that is
/// known, such as "DDS", or else nothing.
[[nodiscard]] std::string image_format(ByteView file);

/// Any of those five, of up to 16,384 pixels a side. The error is a phrase, such as "it ends early".
[[nodiscard]] std::expected<Picture, std::string> decode_image(ByteView file);

}  // namespace meshsmith::import
