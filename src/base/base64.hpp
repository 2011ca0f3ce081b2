#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "meshsmith/bytes.hpp"

namespace meshsmith {

/// Decodes base64, or gives nothing if the text is invalid. Padding is optional, and white space is skipped.
[[nodiscard]] std::optional<Bytes> decode_base64(std::string_view text);

[[nodiscard]] std::string encode_base64(ByteView bytes);

/// These two use the URL-safe alphabet, without padding. Decoding accepts only the spelling that encoding gives.
[[nodiscard]] std::string encode_base64url(ByteView bytes);
[[nodiscard]] std::optional<Bytes> decode_base64url(std::string_view text);

}  // namespace meshsmith
