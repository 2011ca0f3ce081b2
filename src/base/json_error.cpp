#include "base/json_error.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"

namespace meshsmith {
namespace {

/// simdjson does not say where it failed, so nlohmann's parser reads the text again and keeps nothing.
struct ErrorFinder : nlohmann::json_sax<Json> {
    explicit ErrorFinder(std::string_view source) : text(source) {}

    bool null() override { return true; }
    bool boolean(bool /*value*/) override { return true; }
    bool number_integer(std::int64_t /*value*/) override { return true; }
    bool number_unsigned(std::uint64_t /*value*/) override { return true; }
    bool string(std::string& /*value*/) override { return true; }
    bool binary(Json::binary_t& /*value*/) override { return true; }
    bool start_object(std::size_t /*size*/) override { return true; }
    bool key(std::string& /*value*/) override { return true; }
    bool end_object() override { return true; }
    bool start_array(std::size_t /*size*/) override { return true; }
    bool end_array() override { return true; }

    /// An integer that overflows 64 bits arrives here, and simdjson refuses it.
    bool number_float(double /*value*/, const std::string& digits) override {
        if (digits.find_first_of(".eE") != std::string::npos) return true;
        offset = text.find(digits);
        is_overflow = true;
        return false;
    }

    bool parse_error(std::size_t bytes_read, const std::string& /*token*/, const Json::exception& error) override {
        constexpr int number_overflow = 406;
        offset = std::max<std::size_t>(bytes_read, 1) - 1;
        is_overflow = error.id == number_overflow;
        return false;
    }

    std::string_view text;
    std::size_t offset = 0;
    bool is_overflow = false;
};

}  // namespace

std::string describe_json_error(std::string_view text) {
    ErrorFinder finder(text);
    // That parser takes a zero byte for the end of the text.
    if (Json::sax_parse(text, &finder)) finder.offset = text.find('\0');
    const bool ends_early = finder.offset >= text.size();
    const std::string_view before = text.substr(0, ends_early ? text.find_last_not_of(" \t\r\n") : finder.offset);
    const std::string line = concat("line ", std::ranges::count(before, '\n') + 1);
    if (ends_early) return concat("It ends too soon, at ", line, ": it is cut short, or lacks a closing bracket.");
    const std::string where = concat(line, ", column ", before.size() - (before.rfind('\n') + 1) + 1);
    if (finder.is_overflow) return concat("The number at ", where, " is too large.");
    const std::string word = lower_case(text.substr(before.find_last_of(" \t\r\n,:[-") + 1, 3));
    if (word == "nan" || word == "inf")
        return concat("The value at ", where, " is NaN or infinite, and must be a number.");
    return concat("There is a mistake at or just before ", where, ", such as a missing or extra comma or quote.");
}

}  // namespace meshsmith
