#pragma once

#include <optional>
#include <string_view>

#include "meshsmith/bytes.hpp"

namespace meshsmith {

/// Nothing if the text is not base64. Padding is optional, and white space is skipped.
[[nodiscard]] std::optional<Bytes> decode_base64(std::string_view text);

}  // namespace meshsmith
