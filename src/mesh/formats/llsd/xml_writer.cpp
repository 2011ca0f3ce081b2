#include <charconv>
#include <cmath>
#include <ctime>

#include "base/base64.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/document.hpp"

namespace meshsmith::llsd {
namespace {

std::string escaped(std::string_view given) {
    constexpr std::string_view replacement = "\xef\xbf\xbd";
    std::string text = valid_utf8(given);
    for (const std::string_view barred : {"\xef\xbf\xbe", "\xef\xbf\xbf"})
        for (std::size_t at = text.find(barred); at != std::string::npos; at = text.find(barred, at))
            text.replace(at, barred.size(), replacement);

    constexpr std::string_view special = "<>&'\"\r";
    constexpr std::array<std::string_view, 6> entities{"&lt;", "&gt;", "&amp;", "&apos;", "&quot;", "&#13;"};
    std::string out;
    for (const char letter : text) {
        if (const std::size_t at = special.find(letter); at != std::string_view::npos) {
            out += entities[at];
        } else if (static_cast<unsigned char>(letter) < 0x20 && letter != '\n' && letter != '\t') {
            out += replacement;
        } else {
            out += letter;
        }
    }
    return out;
}

struct Writer {
    std::string out;

    void element(std::string_view name, std::string_view text) { out += concat("<", name, ">", text, "</", name, ">"); }

    void operator()(std::monostate) { out += "<undef />"; }
    void operator()(bool flag) { element("boolean", flag ? "1" : "0"); }
    void operator()(std::int32_t number) { element("integer", concat(number)); }
    void operator()(const std::string& text) { element("string", escaped(text)); }
    void operator()(const Uri& uri) { element("uri", escaped(uri.text)); }

    void operator()(double number) {
        std::array<char, 32> digits{};
        element("real", {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
    }

    void operator()(const Date& date) {
        constexpr double end_of_year_9999 = 253'402'300'799;
        const auto milliseconds = std::llround(std::fmin(std::fmax(date.seconds, 0), end_of_year_9999) * 1000);
        const std::time_t seconds = milliseconds / 1000;
        std::tm parts{};
        gmtime_r(&seconds, &parts);
        std::array<char, 32> text{};
        std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", &parts);
        element("date", concat(text.data(), ".", concat(1000 + milliseconds % 1000).substr(1), "Z"));
    }

    void operator()(const Uuid& id) { element("uuid", uuid_text(id)); }

    void operator()(const Bytes& bytes) {
        out += concat(R"(<binary encoding="base64">)", encode_base64(bytes), "</binary>");
    }

    void operator()(const Array& items) {
        out += "<array>";
        for (const Value& item : items) std::visit(*this, item.data);
        out += "</array>";
    }

    void operator()(const Map& members) {
        out += "<map>";
        for (const auto& [key, member] : members) {
            element("key", escaped(key));
            std::visit(*this, member.data);
        }
        out += "</map>";
    }
};

}  // namespace

std::string format_xml(const Value& value) {
    Writer writer{.out = "<llsd>"};
    std::visit(writer, value.data);
    return std::move(writer.out) + "</llsd>\n";
}

}  // namespace meshsmith::llsd
