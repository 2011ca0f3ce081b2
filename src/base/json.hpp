#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace meshsmith {

/// How `Json` is made from a C++ value. All but the cases below are left to the library.
template <typename Value, typename = void>
struct JsonConversion : nlohmann::adl_serializer<Value> {};

/// The members that `Json` has beyond the library's. Both write U+FFFD for text that is not UTF-8.
struct JsonWriting {
    [[nodiscard]] std::string compact() const;
    /// The JSON indented, and ending in a newline.
    [[nodiscard]] std::string pretty() const;
};

/// A JSON value to be built and written; `JsonView` reads untrusted text. Members keep their order. A real is always
/// written as one (`2.0`), which matters since the viewer ignores an integer where it wants a real.
///
/// Adding a member to an object invalidates every reference into that object, however deep.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t, std::uint64_t,
                                  double, std::allocator, JsonConversion, std::vector<std::uint8_t>, JsonWriting>;

/// A float keeps its own digits: 0.1, not 0.10000000149.
template <>
struct JsonConversion<float> {
    static void to_json(Json& json, float value);
};

/// An empty optional is null.
template <typename Value>
struct JsonConversion<std::optional<Value>> {
    static void to_json(Json& json, const std::optional<Value>& value) { json = value ? Json(*value) : Json(); }
};

/// One of glm's vectors is a list of numbers.
template <typename Vector>
    requires requires { Vector::length(); }
struct JsonConversion<Vector> {
    static void to_json(Json& json, const Vector& value) {
        for (int i = 0; i < Vector::length(); ++i) json.push_back(value[i]);
    }
};

/// Adds an item to an array, and returns its index. A null becomes an array.
std::size_t append(Json& array, Json item);

}  // namespace meshsmith
