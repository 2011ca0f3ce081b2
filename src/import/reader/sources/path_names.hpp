#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Paths as other people's programs wrote them.
namespace meshsmith::import {

/// The paths that a reference may stand for, the most literal first: without quotes or `file:`, with forward slashes.
[[nodiscard]] std::vector<std::string> readings_of(std::string_view reference);

/// The same for names that differ only in letter case, in Latin-1 against UTF-8, or in how accents are composed.
[[nodiscard]] std::string folded(std::string_view name);

/// Its folders and its name, each folded.
[[nodiscard]] std::vector<std::string> folded_steps(std::string_view path);

/// Text that is not UTF-8 is taken for Latin-1.
[[nodiscard]] std::string as_utf8(std::string_view text);

}  // namespace meshsmith::import
