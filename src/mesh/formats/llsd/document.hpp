#pragma once

#include <expected>
#include <string>

#include "mesh/formats/llsd/value.hpp"

namespace meshsmith::llsd {

/// A parsed value, or an error that is a phrase such as "it ends early".
using Document = std::expected<Value, std::string>;

inline constexpr std::string_view binary_banner = "<? LLSD/Binary ?>\n";

/// Depth and the number of values are bounded in every form.
inline constexpr int max_depth = 96;                // The viewer's own limit.
inline constexpr std::size_t max_values = 1 << 18;  // One byte of input can cost forty of memory.

/// Parses any of LLSD's three forms, told apart as the viewer does: binary only after its banner line, and XML and
/// notation with or without theirs.
[[nodiscard]] Document parse_document(ByteView bytes);

[[nodiscard]] Document parse_xml(std::string_view text);

/// Writes XML as the viewer does. What XML cannot carry in text, such as a control character, becomes U+FFFD.
[[nodiscard]] std::string format_xml(const Value& value);

/// Parses notation's maps, arrays, strings, numbers and booleans, which is all that the assets read here hold.
[[nodiscard]] Document parse_notation(std::string_view text);

}  // namespace meshsmith::llsd
