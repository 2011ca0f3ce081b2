#pragma once

#include <string>
#include <string_view>

#include "meshsmith/bytes.hpp"

namespace meshsmith::import {

/// A text file's content. One that starts with a byte-order mark is turned into UTF-8. Any other keeps its bytes: no
/// code page is guessed, and names in one stay distinct until `valid_utf8` makes them fit to show.
[[nodiscard]] std::string text_in_file(ByteView file);

/// The same for names that differ only in letter case, in any script, or in how their accents are composed.
/// Bytes that are not UTF-8 are left as they are.
[[nodiscard]] std::string folded(std::string_view name);

}  // namespace meshsmith::import
