#include "os/printable.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>

#include "base/text.hpp"

namespace meshsmith::os {
namespace {

bool is_unprintable(char32_t letter) {
    static constexpr auto ranges = std::to_array<std::pair<char32_t, char32_t>>({{0, 0x1f},
                                                                                 {0x7f, 0x9f},
                                                                                 {0x61c, 0x61c},
                                                                                 {0x200e, 0x200f},
                                                                                 {0x2028, 0x202e},
                                                                                 {0x2066, 0x206f},
                                                                                 {0xfffe, 0xffff}});
    return std::ranges::any_of(ranges,
                               [&](const auto& range) { return letter >= range.first && letter <= range.second; });
}

std::string replace_unprintable(std::string_view given, const auto& replacement_of) {
    const std::string text = valid_utf8(given);
    std::string result;
    for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
        const auto first = static_cast<unsigned char>(text[at]);
        const int ones = std::countl_one(first);
        length = std::max(ones, 1);
        char32_t letter = first & (0x7fU >> ones);
        for (std::size_t i = 1; i < length; ++i) letter = letter << 6 | (text[at + i] & 0x3f);
        if ((letter >= ' ' && letter <= '~') || !is_unprintable(letter)) {
            result.append(text, at, length);
        } else {
            result += replacement_of(letter);
        }
    }
    return result;
}

}  // namespace

std::string printable(std::string_view text, char stand_in) {
    return replace_unprintable(text, [&](char32_t /*letter*/) { return stand_in; });
}

std::string printable_json(std::string_view json) {
    return replace_unprintable(json, [](char32_t letter) -> std::string {
        if (letter == '\n' || letter == '\t') return {static_cast<char>(letter)};
        std::array<char, 16> escape{};
        std::snprintf(escape.data(), escape.size(), "\\u%04x", static_cast<unsigned>(letter));
        return escape.data();
    });
}

}  // namespace meshsmith::os
