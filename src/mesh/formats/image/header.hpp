#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mesh/model/picture.hpp"

/// What can be told about an image without decoding it.
namespace meshsmith::image {

inline constexpr std::string_view png_type = "image/png";
inline constexpr std::string_view jpeg_type = "image/jpeg";
inline constexpr std::string_view j2c_type = "image/x-j2c";

/// The media type that the first bytes show, or "unknown". It knows more formats than can be read,
/// so that a refusal can name them.
[[nodiscard]] std::string_view media_type(ByteView file);

/// The size in the header of a PNG, JPEG or JPEG 2000 file, or nothing if the header is damaged.
[[nodiscard]] std::optional<PixelSize> declared_size(ByteView file);

/// Walks the structure of a file that has a `declared_size`, and says what is wrong with it, as a
/// phrase such as "it is cut short". Damage inside the compressed data shows only on decoding.
[[nodiscard]] std::optional<std::string> structural_fault(ByteView file);

}  // namespace meshsmith::image
