#pragma once

#include <expected>
#include <string>

#include "mesh/formats/llsd/value.hpp"

namespace meshsmith::llsd {

struct Parsed {
    Value value;
    std::size_t size = 0;  ///< Bytes read, with the banner if there was one.
};

/// Reads one value from the start of `bytes`, after an optional `<? LLSD/Binary ?>` line.
/// Depth and the number of values are bounded. An error is a phrase such as "it ends early".
[[nodiscard]] std::expected<Parsed, std::string> parse_binary(ByteView bytes);

/// Writes binary LLSD without a banner line. Maps are written in the order given.
[[nodiscard]] Bytes format_binary(const Value& value);

}  // namespace meshsmith::llsd
