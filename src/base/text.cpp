#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace meshsmith {
namespace {

/// The length of the UTF-8 sequence that starts `text`, or 0 if it is not one.
std::size_t sequence_length(std::string_view text) {
    const auto lead = static_cast<std::uint8_t>(text[0]);
    if (lead < 0x80) return 1;
    const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
    std::uint32_t point = lead & (0x7f >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xc0) != 0x80) return 0;
        point = point << 6 | (next & 0x3f);
    }
    constexpr std::array<std::uint32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = point >= 0xd800 && point < 0xe000;
    return point < least[length] || point > 0x10ffff || surrogate ? 0 : length;
}

}  // namespace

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

std::string counted(std::uint64_t number, std::string_view noun) {
    return concat(grouped(number), " ", noun, number == 1 ? "" : "s");
}

std::string in_quotes(std::string_view name) {
    constexpr std::size_t longest = 120;
    return concat("\"", valid_utf8(name.substr(0, longest)), name.size() > longest ? "...\"" : "\"");
}

std::string listed(std::span<const std::string> items) {
    const std::size_t shown = items.size() > 6 ? 5 : items.size();
    std::string text;
    for (std::size_t i = 0; i < shown; ++i)
        text += concat(i == 0 ? "" : i + 1 == items.size() ? " and " : ", ", items[i]);
    return shown == items.size() ? text : concat(text, " and ", grouped(items.size() - shown), " more");
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
}

std::string valid_utf8(std::string_view text) {
    if (std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; })) return std::string(text);
    std::string valid;
    while (!text.empty()) {
        const std::size_t length = sequence_length(text);
        valid += length == 0 ? "\xef\xbf\xbd" : text.substr(0, length);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return valid;
}

}  // namespace meshsmith
