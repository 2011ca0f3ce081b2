#include "import/reader/materials/mtl.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace meshsmith::import {
namespace {

constexpr std::string_view blanks = " \t";

/// What comes before the first of `ends`, which is then taken from `text` with any blanks that follow.
std::string_view take_until(std::string_view& text, std::string_view ends) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    const std::string_view taken = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(std::min(text.find_first_not_of(blanks, taken.size() + 1), text.size()));
    return taken.substr(0, taken.find_last_not_of(blanks) + 1);
}

std::optional<float> take_number(std::string_view& text) {
    std::string_view rest = text;
    const std::string_view word = take_until(rest, blanks);
    float number = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
    if (error != std::errc() || end != word.end() || !std::isfinite(number)) return std::nullopt;
    text = rest;
    return number;
}

/// One to three numbers, of which the third is for solid textures.
Vec2 take_pair(std::string_view& text, float otherwise) {
    const Vec2 pair{take_number(text).value_or(otherwise), take_number(text).value_or(otherwise)};
    take_number(text);
    return pair;
}

MtlMap parse_map(std::string_view text) {
    constexpr std::array<std::string_view, 7> with_one_word{"-blendu",  "-blendv", "-boost", "-cc",
                                                            "-imfchan", "-texres", "-type"};
    MtlMap map;
    while (true) {
        map.file = text;
        const std::string option = lower_case(take_until(text, blanks));
        if (option == "-o") {
            map.offset = take_pair(text, 0);
        } else if (option == "-s") {
            map.scale = take_pair(text, 1);
        } else if (option == "-t" || option == "-mm") {
            take_pair(text, 0);
        } else if (option == "-bm") {
            map.bump_multiplier = take_number(text).value_or(1);
        } else if (option == "-clamp") {
            map.clamps = lower_case(take_until(text, blanks)) == "on";
        } else if (std::ranges::contains(with_one_word, option)) {
            take_until(text, blanks);
        } else {
            break;
        }
    }
    // Maya puts this option after the name.
    if (const std::size_t at = map.file.rfind(" -bm "); at != std::string::npos) {
        std::string_view rest = std::string_view(map.file).substr(at + 5);
        map.bump_multiplier = take_number(rest).value_or(1);
        map.file.resize(at);
    }
    return map;
}

void read_into(MtlLibrary& library, std::string_view text) {
    const std::string heading = lower_case(text.substr(0, std::min<std::size_t>(text.find('\n'), 80)));
    MtlMaterial* material = nullptr;
    while (!text.empty()) {
        std::string_view line = take_until(text, "\r\n");
        const std::string keyword = lower_case(take_until(line, blanks));
        if (keyword == "newmtl") {
            material = &library[std::string(line)];
            material->heading = heading;
        } else if (material != nullptr && !line.empty()) {
            material->statements[keyword] = line;
        }
    }
}

}  // namespace

std::optional<float> MtlMaterial::number(std::string_view keyword) const {
    const auto statement = statements.find(keyword);
    if (statement == statements.end()) return std::nullopt;
    std::string_view text = statement->second;
    return take_number(text);
}

std::optional<MtlMap> MtlMaterial::map(std::initializer_list<std::string_view> keywords) const {
    for (const std::string_view keyword : keywords)
        if (const auto statement = statements.find(keyword); statement != statements.end())
            return parse_map(statement->second);
    return std::nullopt;
}

MtlLibrary read_mtl_library(std::span<const std::string> texts) {
    MtlLibrary library;
    for (const std::string& text : texts) read_into(library, text);
    return library;
}

}  // namespace meshsmith::import
