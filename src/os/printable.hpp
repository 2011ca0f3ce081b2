#pragma once

#include <string>
#include <string_view>

/// Keeps control characters, and those that change the direction of text, out of terminals and XML. A name from a file
/// could otherwise drive the terminal, or pass for another name.
namespace meshsmith::os {

/// The text as valid UTF-8, with `stand_in` for each such character.
[[nodiscard]] std::string printable(std::string_view text, char stand_in = '?');

/// The same JSON value, with an escape for each such character that JSON allows in a string.
[[nodiscard]] std::string printable_json(std::string_view json);

}  // namespace meshsmith::os
