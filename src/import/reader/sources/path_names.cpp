#include "import/reader/sources/path_names.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace meshsmith::import {
namespace {

std::string percent_decoded(std::string_view text) {
    std::string decoded;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                               std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16).ptr == &text[i + 2] + 1;
        decoded += is_escape ? static_cast<char>(byte) : text[i];
        if (is_escape) i += 2;
    }
    return decoded;
}

std::string_view trimmed(std::string_view text, std::string_view unwanted) {
    const std::size_t first = text.find_first_not_of(unwanted);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(unwanted) + 1 - first);
}

/// A letter from U+00C0 to U+00FF in lower case, with its accent apart as macOS stores it.
std::string folded_latin_letter(unsigned code) {
    constexpr std::string_view letters = "aaaaaa-ceeeeiiii-nooooo--uuuuy-y";
    constexpr std::string_view accents =
        "\x80\x81\x82\x83\x88\x8a-\xa7\x80\x81\x82\x88\x80\x81\x82\x88-\x83\x80\x81\x82\x83\x88--\x80\x81\x82\x88\x81-"
        "\x88";
    if (code != 0xd7 && code != 0xdf) code |= 0x20;
    if (code < 0xe0 || letters[code - 0xe0] == '-') return {'\xc3', static_cast<char>(code - 0x40)};
    return {letters[code - 0xe0], '\xcc', accents[code - 0xe0]};
}

}  // namespace

std::string as_utf8(std::string_view text) {
    if (valid_utf8(text) == text) return std::string(text);
    std::string converted;
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (code >= 0x80) converted += static_cast<char>(0xc0 | code >> 6);
        converted += code >= 0x80 ? static_cast<char>(0x80 | (code & 0x3f)) : letter;
    }
    return converted;
}

std::string folded(std::string_view name) {
    const std::string text = lower_case(as_utf8(name));
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '\xc3' && i + 1 < text.size()) {
            result += folded_latin_letter(static_cast<unsigned char>(text[++i]) + 0x40U);
        } else {
            result += text[i];
        }
    }
    return result;
}

std::vector<std::string> folded_steps(std::string_view path) {
    std::vector<std::string> steps;
    while (!path.empty()) {
        const std::string_view step = path.substr(0, path.find('/'));
        if (!step.empty() && step != ".") steps.push_back(folded(step));
        path.remove_prefix(std::min(step.size() + 1, path.size()));
    }
    return steps;
}

std::vector<std::string> readings_of(std::string_view reference) {
    std::vector<std::string> readings;
    const auto add = [&](std::string path) {
        std::ranges::replace(path, '\\', '/');
        if (lower_case(path.substr(0, 5)) == "file:") path.erase(0, path.substr(5).starts_with("//") ? 7 : 5);
        if (path.size() > 2 && path[1] == ':' && path[2] != '/') path.insert(2, "/");
        if (!path.empty() && !path.contains('\0') && !std::ranges::contains(readings, path))
            readings.push_back(std::move(path));
    };
    for (const std::string_view text : {reference, trimmed(reference, " \t\r\n\"'")}) {
        add(std::string(text));
        add(percent_decoded(text));
    }
    return readings;
}

}  // namespace meshsmith::import
