#include "base/json.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace meshsmith {
namespace {

template <typename Real>
void write_real(std::string& out, Real value) {
    if (!std::isfinite(value)) {
        out += "null";
        return;
    }
    std::array<char, 32> buffer{};
    const std::string_view digits(buffer.data(),
                                  std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr);
    out += digits;
    if (digits.find_first_of(".e") == std::string_view::npos) out += ".0";
}

void write_string(std::string& out, std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    const auto is_plain = [](unsigned char code) { return code >= 0x20 && code < 0x80 && code != '"' && code != '\\'; };
    const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
    out += '"';
    out += text.substr(0, plain);
    for (const char letter : valid_utf8(text.substr(plain))) {
        const auto code = static_cast<std::uint8_t>(letter);
        if (letter == '"' || letter == '\\') out += '\\';
        if (code < 0x20) {
            out += {'\\', 'u', '0', '0', digits[code >> 4], digits[code & 15]};
        } else {
            out += letter;
        }
    }
    out += '"';
}

}  // namespace

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(std::int64_t value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(float value) : value_(value) {}
Json::Json(const char* value) : value_(std::string(value)) {}
Json::Json(std::string_view value) : value_(std::string(value)) {}
Json::Json(const std::string& value) : value_(value) {}
Json::Json(Array items) : value_(std::move(items)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::object(std::initializer_list<Member> members) {
    Json json;
    json.value_ = Object(members);
    return json;
}

Json Json::array(std::initializer_list<Json> items) {
    return Array(items);
}

Json& Json::operator[](std::string_view key) {
    if (std::holds_alternative<std::monostate>(value_)) value_ = Object();
    auto& members = std::get<Object>(value_);
    const auto found = std::ranges::find(members, key, &Member::first);
    return found != members.end() ? found->second : members.emplace_back(key, Json()).second;
}

Json& Json::at(std::size_t index) {
    return std::get<Array>(value_).at(index);
}

void Json::erase(std::string_view key) {
    std::erase_if(std::get<Object>(value_), [&](const Member& member) { return member.first == key; });
}

std::size_t Json::push(Json item) {
    if (std::holds_alternative<std::monostate>(value_)) value_ = Array();
    auto& items = std::get<Array>(value_);
    items.push_back(std::move(item));
    return items.size() - 1;
}

std::string Json::compact() const {
    std::string out;
    write(out, false);
    return out;
}

std::string Json::pretty() const {
    std::string out;
    write_indented(out, 0);
    return out + '\n';
}

void Json::write(std::string& out, bool spaced) const {
    const std::string_view comma = spaced ? ", " : ",";
    if (const auto* members = std::get_if<Object>(&value_)) {
        out += '{';
        for (const Member& member : *members) {
            if (&member != members->data()) out += comma;
            write_string(out, member.first);
            out += spaced ? ": " : ":";
            member.second.write(out, spaced);
        }
        out += '}';
    } else if (const auto* items = std::get_if<Array>(&value_)) {
        out += '[';
        for (const Json& item : *items) {
            if (&item != items->data()) out += comma;
            item.write(out, spaced);
        }
        out += ']';
    } else if (const auto* text = std::get_if<std::string>(&value_)) {
        write_string(out, *text);
    } else if (const auto* real = std::get_if<double>(&value_)) {
        write_real(out, *real);
    } else if (const auto* single = std::get_if<float>(&value_)) {
        write_real(out, *single);
    } else if (const auto* integer = std::get_if<std::int64_t>(&value_)) {
        out += std::to_string(*integer);
    } else if (const auto* flag = std::get_if<bool>(&value_)) {
        out += *flag ? "true" : "false";
    } else {
        out += "null";
    }
}

void Json::write_indented(std::string& out, std::size_t indent) const {
    constexpr std::size_t line_width = 90;
    const auto* members = std::get_if<Object>(&value_);
    const auto* items = std::get_if<Array>(&value_);
    const std::size_t start = out.size();
    write(out, true);
    if ((!members && !items) || indent + out.size() - start <= line_width) return;

    out.resize(start + 1);
    const std::size_t count = members ? members->size() : items->size();
    for (std::size_t i = 0; i < count; ++i) {
        out += i == 0 ? "\n" : ",\n";
        out.append(indent + 2, ' ');
        if (members) {
            write_string(out, (*members)[i].first);
            out += ": ";
        }
        (members ? (*members)[i].second : (*items)[i]).write_indented(out, indent + 2);
    }
    out += '\n';
    out.append(indent, ' ');
    out += members ? '}' : ']';
}

}  // namespace meshsmith
