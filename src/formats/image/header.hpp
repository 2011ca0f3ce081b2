#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "meshsmith/bytes.hpp"

namespace meshsmith::image {

inline constexpr std::string_view png_type = "image/png";
inline constexpr std::string_view jpeg_type = "image/jpeg";

/// The media type that the first bytes show, or "unknown". It knows more formats than can be read,
/// so that a refusal can name them.
[[nodiscard]] std::string_view media_type(ByteView file);

struct Size {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    bool operator==(const Size&) const = default;
};

/// The size in a PNG's or JPEG's header, without decoding. Nothing if the header is damaged.
[[nodiscard]] std::optional<Size> declared_size(ByteView file);

}  // namespace meshsmith::image
