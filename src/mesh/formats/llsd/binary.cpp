#include "mesh/formats/llsd/binary.hpp"

#include <charconv>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/document.hpp"

namespace meshsmith::llsd {
namespace {

constexpr std::string_view banner = binary_banner.substr(0, binary_banner.size() - 1);

class Parser {
public:
    explicit Parser(ByteView bytes) : reader_(bytes) {
        const std::string_view text = text_of(bytes);
        if (text.starts_with(banner))
            reader_.take(banner.size() + (text.substr(banner.size()).starts_with('\n') ? 1 : 0));
    }

    std::expected<Parsed, std::string> parse() {
        Value root = value(1);
        if (reader_.failed()) return std::unexpected("it ends early");
        if (!error_.empty()) return std::unexpected(error_);
        return Parsed{.value = std::move(root), .size = reader_.position()};
    }

private:
    [[nodiscard]] bool working() const { return error_.empty() && !reader_.failed(); }

    Value fail(std::string_view reason) {
        if (error_.empty()) error_ = concat(reason, " at byte ", reader_.position());
        return {};
    }

    char letter() { return reader_.little<char>(); }
    ByteView sized() { return reader_.take(reader_.big<std::uint32_t>()); }

    char escaped() {
        constexpr std::string_view names = "abfnrtv";
        constexpr std::string_view codes = "\a\b\f\n\r\t\v";
        const char name = letter();
        if (name != 'x') return names.contains(name) ? codes[names.find(name)] : name;
        const std::string digits(text_of(reader_.take(2)));
        std::uint8_t code = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
        return static_cast<char>(code);
    }

    std::string text(char marker) {
        if (marker != '\'' && marker != '"') return std::string(text_of(sized()));
        std::string unquoted;
        for (char next = letter(); next != marker && working(); next = letter())
            unquoted += next == '\\' ? escaped() : next;
        return unquoted;
    }

    Value array(int depth) {
        Array items;
        for (auto left = reader_.big<std::uint32_t>(); left > 0 && working(); --left) items.push_back(value(depth + 1));
        return working() && letter() == ']' ? Value{std::move(items)} : fail("an array is not closed");
    }

    Value map(int depth) {
        Map members;
        for (auto left = reader_.big<std::uint32_t>(); left > 0 && working(); --left) {
            const char marker = letter();
            if (marker != 'k' && marker != '\'' && marker != '"') return fail("a map key has an unknown marker");
            std::string key = text(marker);
            members.emplace_back(std::move(key), value(depth + 1));
        }
        return working() && letter() == '}' ? Value{std::move(members)} : fail("a map is not closed");
    }

    Value value(int depth) {
        if (depth > max_depth) return fail(concat("it nests more than ", max_depth, " deep"));
        if (++values_ > max_values) return fail(concat("it holds more than ", grouped(max_values), " values"));
        switch (const char marker = letter()) {
            case '!': return {};
            case '0': return {false};
            case '1': return {true};
            case 'i': return {reader_.big<std::int32_t>()};
            case 'r': return {reader_.big<double>()};
            case 'd': return {Date{reader_.little<double>()}};  // The format's one little-endian number.
            case 'u': return {reader_.little<Uuid>()};
            case 'l': return {Uri{text(marker)}};
            case 's':
            case '\'':
            case '"': return {text(marker)};
            case 'b': {
                const ByteView bytes = sized();
                return {Bytes(bytes.begin(), bytes.end())};
            }
            case '[': return array(depth);
            case '{': return map(depth);
            default: return fail("a value has an unknown marker");
        }
    }

    ByteReader reader_;
    std::string error_;
    std::size_t values_ = 0;
};

struct Formatter {
    Bytes& out;

    void open(char marker, std::size_t count) const {
        out.push_back(marker);
        append_big(out, static_cast<std::uint32_t>(count));
    }
    void sized(char marker, ByteView bytes) const {
        open(marker, bytes.size());
        append(out, bytes);
    }

    void operator()(std::monostate) const { out.push_back('!'); }
    void operator()(bool flag) const { out.push_back(flag ? '1' : '0'); }
    void operator()(std::int32_t integer) const {
        out.push_back('i');
        append_big(out, integer);
    }
    void operator()(double real) const {
        out.push_back('r');
        append_big(out, real);
    }
    void operator()(const Date& date) const {
        out.push_back('d');
        append_little(out, date.seconds);
    }
    void operator()(const Uuid& id) const {
        out.push_back('u');
        append(out, id);
    }
    void operator()(const std::string& text) const { sized('s', bytes_of(text)); }
    void operator()(const Uri& uri) const { sized('l', bytes_of(uri.text)); }
    void operator()(const Bytes& bytes) const { sized('b', bytes); }
    void operator()(const Array& items) const {
        open('[', items.size());
        for (const Value& item : items) std::visit(*this, item.data);
        out.push_back(']');
    }
    void operator()(const Map& members) const {
        open('{', members.size());
        for (const auto& [key, member] : members) {
            sized('k', bytes_of(key));
            std::visit(*this, member.data);
        }
        out.push_back('}');
    }
};

}  // namespace

std::expected<Parsed, std::string> parse_binary(ByteView bytes) {
    return Parser(bytes).parse();
}

Bytes format_binary(const Value& value) {
    Bytes out;
    std::visit(Formatter{out}, value.data);
    return out;
}

}  // namespace meshsmith::llsd
