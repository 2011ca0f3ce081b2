#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "meshsmith/bytes.hpp"

namespace meshsmith {

/// Nothing if the text is not base64. Padding is optional, and white space is skipped.
[[nodiscard]] std::optional<Bytes> decode_base64(std::string_view text);

[[nodiscard]] std::string encode_base64(ByteView bytes);

/// The alphabet for URLs, without padding.
[[nodiscard]] std::string encode_base64url(ByteView bytes);
[[nodiscard]] std::optional<Bytes> decode_base64url(std::string_view text);

}  // namespace meshsmith
