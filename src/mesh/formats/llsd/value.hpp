#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "meshsmith/bytes.hpp"

/// Linden Lab Structured Data, the viewer's JSON.
namespace meshsmith::llsd {

struct Value;
using Array = std::vector<Value>;
using Map = std::vector<std::pair<std::string, Value>>;
using Uuid = std::array<std::uint8_t, 16>;

struct Date {
    double seconds = 0;
    bool operator==(const Date&) const = default;
};

struct Uri {
    std::string text;
    bool operator==(const Uri&) const = default;
};

/// The accessors follow the viewer, which never checks types: what is absent or of the wrong kind
/// reads as zero or empty, and of repeated keys the first wins.
struct Value {
    std::variant<std::monostate, bool, std::int32_t, double, Date, Uuid, std::string, Uri, Bytes, Array, Map> data;

    [[nodiscard]] bool has(std::string_view key) const;
    [[nodiscard]] const Value& operator[](std::string_view key) const;
    [[nodiscard]] std::span<const Value> items() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] std::string_view text() const;
    [[nodiscard]] ByteView binary() const;

    bool operator==(const Value& other) const;
};

/// Parses a UUID's hexadecimal form. Any other text gives the null UUID, as it does in the viewer.
[[nodiscard]] Uuid uuid_from(std::string_view text);

/// What an absent key reads as. Defining it here also lets Clang complete `Value` before `Map` needs it.
inline const Value undefined{};

}  // namespace meshsmith::llsd
