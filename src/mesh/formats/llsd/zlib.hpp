#pragma once

#include <expected>

#include "meshsmith/bytes.hpp"

namespace meshsmith::llsd {

/// Compresses to one zlib stream, as assets wrap their LLSD blocks. `effort` is libdeflate's level, 1 to 12.
[[nodiscard]] Bytes deflate(ByteView plain, int effort);

enum class InflateError { damaged, too_large };

[[nodiscard]] std::expected<Bytes, InflateError> inflate(ByteView stream, std::size_t max_size);

}  // namespace meshsmith::llsd
