#pragma once

#include <string>
#include <string_view>

namespace meshsmith::import::repairs {

/// Rewrites what exporters print although JSON has no place for it. Overlong integers become reals, and a tab or a
/// stray backslash in a string is escaped. NaN and infinite numbers become null in extras, extensions and bounds.
/// Elsewhere they stay, since nothing could take their place. Every line keeps its number.
[[nodiscard]] std::string without_json_slips(std::string_view text);

}  // namespace meshsmith::import::repairs
