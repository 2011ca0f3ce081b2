#pragma once

#include <string>
#include <string_view>

#include "base/json_view.hpp"
#include "meshsmith/finding.hpp"
#include "os/printable.hpp"

/// Text for the terminal.
namespace meshsmith::cli {

using os::printable;

/// Writes to standard output at once. Names in text must be `printable` already, and those in JSON are made so.
void print(std::string_view result);

/// Writes to standard error. Under `--json`, the error is also the run's one document.
void print_error(std::string_view message, bool json);

/// Refusals or warnings, as `kind` says, in one or two indented lines each. Repeats of a code are only counted.
[[nodiscard]] std::string describe_findings(std::string_view kind, const Findings& findings);

/// Any JSON value as one line of words, without brackets or quotes.
[[nodiscard]] std::string on_one_line(JsonView value);

/// A JSON object as an outline under the heading `file`.
[[nodiscard]] std::string describe_contents(std::string_view file, JsonView contents);

}  // namespace meshsmith::cli
