#pragma once

#include <string>
#include <string_view>

namespace meshsmith::import::repairs {

/// Rewrites what exporters print although JSON has no place for it. NaN and infinite numbers become null, overlong
/// integers become reals, and a tab or a stray backslash in a string is escaped. Every line keeps its number.
[[nodiscard]] std::string without_json_slips(std::string_view text);

}  // namespace meshsmith::import::repairs
