#include "base/text.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <utf8.h>

namespace meshsmith {

std::string grouped(std::uint64_t number) {
    std::string text = std::to_string(number);
    for (std::size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, 1, ',');
    return text;
}

std::string rounded(double number) {
    std::array<char, 32> text{};
    const bool whole = std::abs(number) >= 100 && std::abs(number) < 1e9;
    const auto style = whole ? std::chars_format::fixed : std::chars_format::general;
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, style, whole ? 0 : 3).ptr};
}

double thousandths(double number) {
    return std::round(number * 1000) / 1000;
}

std::string counted(std::uint64_t number, std::string_view noun) {
    return concat(grouped(number), " ", noun, number == 1 ? "" : "s");
}

std::string in_quotes(std::string_view name) {
    constexpr std::size_t longest = 120;
    return concat("\"", valid_utf8(name.substr(0, longest)), name.size() > longest ? "...\"" : "\"");
}

std::string comma_separated(std::span<const std::string> items, std::string_view last_separator) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i)
        text += concat(i == 0 ? "" : i + 1 == items.size() ? last_separator : ", ", items[i]);
    return text;
}

std::string listed(std::span<const std::string> items) {
    if (items.size() <= 6) return comma_separated(items, " and ");
    return concat(comma_separated(items.first(5)), " and ", grouped(items.size() - 5), " more");
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
}

std::string valid_utf8(std::string_view text) {
    return utf8::replace_invalid(text);
}

}  // namespace meshsmith
