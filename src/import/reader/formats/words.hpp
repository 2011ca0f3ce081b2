#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

/// The lines, words and numbers of the formats that are text.
namespace meshsmith::import {

[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Removes the first line from the text and returns it. Lines may end as on any system.
std::string_view take_line(std::string_view& text);

/// Removes the first word from the text and returns it. It is empty at the end of the text.
std::string_view take_word(std::string_view& text);

/// A finite number. A comma may stand for the point, as exporters in some locales write it.
[[nodiscard]] std::optional<double> number_of(std::string_view word);

/// The same, but a word that stands for infinity or for no number, such as "-1.#IND", gives NaN.
[[nodiscard]] std::optional<double> coordinate_of(std::string_view word);

/// The numbers at the start of a text, up to the first word that is not one.
[[nodiscard]] std::vector<double> numbers_of(std::string_view text);

/// A number from a file as a float. One that is absurdly large, or not finite, counts as absent.
[[nodiscard]] std::optional<float> sane_float(std::optional<double> number);

/// A number from a file as a place in a list. If it cannot be one, the result is past the end of any list.
[[nodiscard]] std::uint32_t as_index(double number);

}  // namespace meshsmith::import
