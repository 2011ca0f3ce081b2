#include "import/reader/formats/words.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

namespace meshsmith::import {
namespace {

/// Old editors pad a file with zero bytes, or end it with Ctrl-Z.
bool is_blank(char letter) {
    return static_cast<unsigned char>(letter) <= ' ';
}

std::optional<double> whole_word_as_number(std::string_view word) {
    double number = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
    if (end != word.end() || error == std::errc::invalid_argument) return std::nullopt;
    // What is too small for a double is zero, and what is too large is no number.
    if (error == std::errc()) return number;
    return word.contains("e-") || word.contains("E-") ? 0 : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line(
        text.begin(), std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }));
    text.remove_prefix(line.size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
    return line;
}

std::string_view take_word(std::string_view& text) {
    const auto* start = std::ranges::find_if_not(text, is_blank);
    const std::string_view word(start, std::find_if(start, text.end(), is_blank));
    text = {word.end(), text.end()};
    return word;
}

std::optional<double> coordinate_of(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    if (const auto number = whole_word_as_number(word)) return number;
    if (word.contains(".#")) return std::numeric_limits<double>::quiet_NaN();
    if (!word.contains(',')) return std::nullopt;
    std::string digits(word);
    std::ranges::replace(digits, ',', '.');
    return whole_word_as_number(digits);
}

std::optional<double> number_of(std::string_view word) {
    const std::optional<double> number = coordinate_of(word);
    return number && std::isfinite(*number) ? number : std::nullopt;
}

std::vector<double> numbers_of(std::string_view text) {
    std::vector<double> numbers;
    while (const auto number = coordinate_of(take_word(text))) numbers.push_back(*number);
    return numbers;
}

std::optional<float> sane_float(std::optional<double> number) {
    constexpr double absurd = 1e9;
    return number && std::abs(*number) < absurd ? std::optional(static_cast<float>(*number)) : std::nullopt;
}

std::uint32_t as_index(double number) {
    constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
    return number >= 0 && number < none ? static_cast<std::uint32_t>(number) : none;
}

}  // namespace meshsmith::import
