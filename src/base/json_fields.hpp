#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_view.hpp"

/// Writes a struct as JSON, and reads it back, from one list of its fields. The list is a function beside the struct:
///
///     void json_fields(Texture& texture, auto&& field) {
///         field("id", texture.id);
///         field("width", texture.width);
///         field("note", texture.note, Omit::if_empty);
///     }
///
/// A field may be text, a number, a glm vector, `Json`, an optional, a vector, another such struct, or anything that
/// has `Json json_of(value)` and `void read_json(JsonView, value&)`. Reading is lenient, since it is meant for what
/// meshsmith wrote itself: a member that is absent or has another type leaves the field as it was.
namespace meshsmith {

/// Leaves the member out where its value is null, or an empty text, list or object.
enum class Omit { never, if_empty };

template <typename Value>
concept HasJsonFields = requires(Value& value) { json_fields(value, [](auto&&...) {}); };

template <typename Value>
concept HasJsonReader = requires(JsonView json, Value& value) { read_json(json, value); };

template <typename Value>
concept IsOptional = std::same_as<Value, std::optional<typename Value::value_type>>;

template <typename Value>
concept IsVector = std::same_as<Value, std::vector<typename Value::value_type>>;

template <typename Value>
[[nodiscard]] Json write_fields(const Value& value);
template <typename Value>
void read_fields(JsonView json, Value& value);

/// These two go by a struct's `json_fields` alone, for a `json_of` and a `read_json` that add something to that.
template <HasJsonFields Value>
[[nodiscard]] Json write_listed_fields(const Value& value) {
    Json json = Json::object();
    // The one list serves reading too, so it takes a value that it could change. Nothing here does.
    json_fields(const_cast<Value&>(value), [&](std::string_view key, const auto& field, Omit omit = Omit::never) {
        Json member = write_fields(field);
        const bool is_empty = member.is_string() ? member.get_ref<const std::string&>().empty() : member.empty();
        if (omit == Omit::never || !is_empty) json[key] = std::move(member);
    });
    return json;
}

template <HasJsonFields Value>
void read_listed_fields(JsonView json, Value& value) {
    json_fields(value, [&](std::string_view key, auto& field, Omit = {}) { read_fields(json[key], field); });
}

template <typename Value>
Json write_fields(const Value& value) {
    if constexpr (std::same_as<Value, Json>) {
        return value;
    } else if constexpr (HasJsonReader<Value>) {
        return json_of(value);
    } else if constexpr (HasJsonFields<Value>) {
        return write_listed_fields(value);
    } else if constexpr (IsOptional<Value>) {
        return value ? write_fields(*value) : Json();
    } else if constexpr (IsVector<Value>) {
        Json json = Json::array();
        for (const auto& item : value) json.push_back(write_fields(item));
        return json;
    } else {
        return Json(value);
    }
}

template <typename Value>
void read_fields(JsonView json, Value& value) {
    if (!json.exists() || json.is_null()) return;
    if constexpr (std::same_as<Value, Json>) {
        value = json.copy();
    } else if constexpr (HasJsonReader<Value>) {
        read_json(json, value);
    } else if constexpr (HasJsonFields<Value>) {
        read_listed_fields(json, value);
    } else if constexpr (IsOptional<Value>) {
        read_fields(json, value.emplace(typename Value::value_type{}));
    } else if constexpr (IsVector<Value>) {
        value.clear();
        for (const JsonView& item : json.items()) read_fields(item, value.emplace_back());
    } else if constexpr (std::same_as<Value, std::string>) {
        if (const auto text = json.text()) value = *text;
    } else if constexpr (std::same_as<Value, bool>) {
        value = json.boolean().value_or(value);
    } else if constexpr (std::floating_point<Value>) {
        if (const auto number = json.number()) value = static_cast<Value>(*number);
    } else if constexpr (std::integral<Value>) {
        const auto number = json.number();
        if (number && std::abs(*number) <= 0x1p53) value = static_cast<Value>(static_cast<std::int64_t>(*number));
    } else {
        value = json.vector<Value>().value_or(value);
    }
}

/// Reads a new value, in which whatever the JSON lacks keeps its default.
template <typename Value>
[[nodiscard]] Value read_fields(JsonView json) {
    Value value{};
    read_fields(json, value);
    return value;
}

}  // namespace meshsmith
