#include "import/reader/repair/json_slips.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "base/json.hpp"

namespace meshsmith::import::repairs {
namespace {

bool is_word_character(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           std::string_view("+-.#").contains(c);
}

std::string plain_word(std::string_view word, bool is_dispensable) {
    const std::string_view no_number = is_dispensable ? "null" : word;
    // Microsoft's C library prints 1.#INF, -1.#IND and 1.#QNAN.
    if (word.contains("1.#")) return std::string(no_number);
    const std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
    double value = 0;
    const char* const last = std::to_address(digits.end());
    const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, value);
    if (end != last || error == std::errc::invalid_argument) return std::string(word);
    if (error != std::errc() || !std::isfinite(value)) return std::string(no_number);
    constexpr std::size_t most_integer_digits = 18;
    const bool fits = word.size() <= most_integer_digits || word.find_first_of(".eE") != std::string_view::npos;
    return fits && Json::accept(word) ? std::string(word) : Json(value).compact();
}

/// The UTF-16 code unit of the `\u` escape that starts the text, or -1.
int escaped_unit(std::string_view text) {
    std::uint16_t unit = 0;
    if (!text.starts_with("\\u") || text.size() < 6) return -1;
    return std::from_chars(&text[2], &text[5] + 1, unit, 16).ptr == &text[5] + 1 ? unit : -1;
}

/// Copies the escape that starts `text`, and returns its length there.
std::size_t copy_escape(std::string_view text, std::string& out) {
    const auto is_surrogate = [](int unit, int first) { return unit >= first && unit < first + 0x400; };
    const int unit = escaped_unit(text);
    std::size_t length = unit >= 0 ? 6 : 2;
    if (is_surrogate(unit, 0xd800) && is_surrogate(escaped_unit(text.substr(6)), 0xdc00)) {
        length = 12;
    } else if (is_surrogate(unit, 0xd800) || is_surrogate(unit, 0xdc00)) {
        out += "\\ufffd";
        return length;
    } else if (unit < 0 && (text.size() < 2 || !std::string_view(R"("\/bfnrt)").contains(text[1]))) {
        out += R"(\\)";
        return 1;
    }
    out += text.substr(0, length);
    return length;
}

/// Follows the punctuation outside strings, to know whether a value is one that the model can do without.
class DispensableValues {
public:
    /// `before` is the text up to the character.
    void pass(char character, std::string_view before) {
        if (character == '{' || character == '[') ++depth_;
        if (character == ':' && !member_depth_) {
            before = before.substr(0, before.find_last_not_of(" \t\r\n") + 1);
            for (const std::string_view key : {R"("extras")", R"("extensions")", R"("min")", R"("max")"})
                if (before.ends_with(key)) member_depth_ = depth_;
        }
        if ((character == ',' || character == '}') && member_depth_ == depth_) member_depth_.reset();
        if (character == '}' || character == ']') --depth_;
    }

    [[nodiscard]] bool is_inside() const { return member_depth_.has_value(); }

private:
    std::int64_t depth_ = 0;
    std::optional<std::int64_t> member_depth_;
};

}  // namespace

std::string without_json_slips(std::string_view text) {
    std::string out;
    bool in_string = false;
    DispensableValues dispensable;
    while (!text.empty()) {
        std::size_t length = 1;
        if (in_string && text.front() == '\\') {
            length = copy_escape(text, out);
        } else if (in_string && text.front() == '\t') {
            out += "\\t";
        } else if (!in_string && is_word_character(text.front())) {
            length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin());
            out += plain_word(text.substr(0, length), dispensable.is_inside());
        } else {
            if (!in_string) dispensable.pass(text.front(), out);
            if (text.front() == '"') in_string = !in_string;
            out += text.front();
        }
        text.remove_prefix(length);
    }
    return out;
}

}  // namespace meshsmith::import::repairs
