#include "import/reader/assimp/source.hpp"

#include <charconv>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/text.hpp"

namespace meshsmith::import {
namespace {

constexpr std::string_view blanks = " \t\r\n\f\v";

}  // namespace

std::unexpected<Verdict> unreadable(Format format, std::string_view cause) {
    std::string name(to_string(format));
    for (char& letter : name) letter = static_cast<char>(letter - 'a' + 'A');
    return refused(
        {.code = Code::import_failed,
         .message = concat("The ", name, " file cannot be read: ", valid_utf8(cause.substr(0, 300)), "."),
         .remedy = "Copy it again if it was cut short, or else export it again. docs/creators/exporting.md has the "
                   "settings."});
}

std::string plain_text(ByteView file) {
    std::string text = text_in_file(file);
    text.erase(text.find_last_not_of(std::string_view("\0\x1a", 2)) + 1);
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text.size(); ++at)
        if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
    text.resize(kept);
    if (!text.ends_with('\n')) text += '\n';
    return text;
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

std::string_view take_word(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    text.remove_prefix(word.size());
    return word;
}

std::optional<double> number_of(std::string_view word) {
    std::string digits(word.substr(word.starts_with('+') ? 1 : 0));
    std::ranges::replace(digits, ',', '.');
    double number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(number)) return std::nullopt;
    return number;
}

std::vector<double> numbers_of(std::string_view text) {
    std::vector<double> numbers;
    while (const auto number = number_of(take_word(text))) numbers.push_back(*number);
    return numbers;
}

}  // namespace meshsmith::import
