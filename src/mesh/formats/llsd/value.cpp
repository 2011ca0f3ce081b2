#include "mesh/formats/llsd/value.hpp"

#include <charconv>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace meshsmith::llsd {
namespace {

const Value* find(const Value& value, std::string_view key) {
    if (const auto* map = std::get_if<Map>(&value.data))
        for (const auto& [name, member] : *map)
            if (name == key) return &member;
    return nullptr;
}

}  // namespace

bool Value::has(std::string_view key) const {
    return find(*this, key) != nullptr;
}

const Value& Value::operator[](std::string_view key) const {
    const Value* member = find(*this, key);
    return member ? *member : undefined;
}

std::span<const Value> Value::items() const {
    const auto* array = std::get_if<Array>(&data);
    return array ? *array : std::span<const Value>();
}

double Value::number() const {
    if (const auto* real = std::get_if<double>(&data)) return *real;
    if (const auto* integer = std::get_if<std::int32_t>(&data)) return *integer;
    if (const auto* flag = std::get_if<bool>(&data)) return *flag ? 1 : 0;
    double parsed = 0;
    if (const auto* digits = std::get_if<std::string>(&data))
        std::from_chars(digits->data(), digits->data() + digits->size(), parsed);
    return parsed;
}

std::string_view Value::text() const {
    const auto* string = std::get_if<std::string>(&data);
    return string ? *string : std::string_view();
}

ByteView Value::binary() const {
    const auto* bytes = std::get_if<Bytes>(&data);
    return bytes ? *bytes : ByteView();
}

Uuid uuid_from(std::string_view text) {
    std::string digits = lower_case(text);
    Uuid id{};
    if (!is_uuid(digits)) return id;
    std::erase(digits, '-');
    for (std::size_t i = 0; i < id.size(); ++i) std::from_chars(&digits[2 * i], &digits[2 * i + 2], id[i], 16);
    return id;
}

bool Value::operator==(const Value& other) const = default;

}  // namespace meshsmith::llsd
