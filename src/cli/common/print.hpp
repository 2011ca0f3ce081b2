#pragma once

#include <string>
#include <string_view>

#include "base/json_view.hpp"

/// Text for the terminal.
namespace meshsmith::cli {

/// The text with `?` for each control character, so that a name from a file cannot drive the terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// Writes to standard output at once.
void print(std::string_view result);

/// Writes to standard error. Under `--json`, the error is also the run's one document.
void print_error(std::string_view message, bool json);

/// A refusal or a warning, as up to three indented lines.
[[nodiscard]] std::string describe_finding(std::string_view kind, std::string_view code, std::string_view message,
                                           std::string_view where, std::string_view remedy);

/// Any JSON value as one line of words, without brackets or quotes.
[[nodiscard]] std::string on_one_line(JsonView value);

/// A JSON object as an outline under the heading `file`.
[[nodiscard]] std::string describe_contents(std::string_view file, JsonView contents);

}  // namespace meshsmith::cli
