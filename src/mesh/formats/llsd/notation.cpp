#include <charconv>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "mesh/formats/llsd/document.hpp"

namespace meshsmith::llsd {
namespace {

class NotationParser {
public:
    explicit NotationParser(std::string_view text) : rest_(text), size_(text.size()) {}

    Document value(int depth) {
        if (depth > max_depth || ++values_ > max_values)
            return std::unexpected("it nests too deeply or holds too many values");
        if (take("{")) return map(depth);
        if (take("[")) return array(depth);
        if (take("s(")) return sized_text();
        if (rest_.starts_with('\'') || rest_.starts_with('"')) return quoted_text();
        if (take("i")) return number<std::int32_t>();
        if (take("r")) return number<double>();
        if (take("!")) return Value{};
        if (take("true") || take("1")) return Value{true};
        if (take("false") || take("0")) return Value{false};
        return fail();
    }

private:
    [[nodiscard]] Document fail() const {
        return std::unexpected(concat("its notation does not parse at byte ", size_ - rest_.size()));
    }

    bool take(std::string_view token) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n,"), rest_.size()));
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    template <typename Number>
    Document number() {
        Number parsed{};
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), parsed);
        rest_.remove_prefix(end - rest_.data());
        return error == std::errc{} ? Value{parsed} : fail();
    }

    /// The binary form reads quoted strings, with the same escapes.
    Document quoted_text() {
        auto parsed = parse_binary(bytes_of(rest_));
        if (!parsed) return fail();
        rest_.remove_prefix(parsed->size);
        return std::move(parsed->value);
    }

    Document sized_text() {
        const double length = number<std::int32_t>().value_or(Value{-1}).number();
        if (length < 0 || !take(")") || length + 2 > static_cast<double>(rest_.size())) return fail();
        Value text{std::string(rest_.substr(1, static_cast<std::size_t>(length)))};
        rest_.remove_prefix(static_cast<std::size_t>(length) + 2);
        return text;
    }

    Document array(int depth) {
        Array items;
        while (!take("]")) {
            Document item = value(depth + 1);
            if (!item) return item;
            items.push_back(std::move(*item));
        }
        return Value{std::move(items)};
    }

    Document map(int depth) {
        Map members;
        while (!take("}")) {
            Document key = value(depth + 1);
            Document member = !key ? key : take(":") ? value(depth + 1) : fail();
            if (!member) return member;
            members.emplace_back(key->text(), std::move(*member));
        }
        return Value{std::move(members)};
    }

    std::string_view rest_;
    std::size_t size_;
    std::size_t values_ = 0;
};

}  // namespace

Document parse_notation(std::string_view text) {
    return NotationParser(text).value(1);
}

}  // namespace meshsmith::llsd
