#pragma once

#include <array>
#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json.hpp"

namespace meshsmith {

/// A value inside a `JsonDocument`, which must outlive it. Any question may be asked of any value,
/// an absent one included: the answer is nothing where the type does not fit.
class JsonView {
public:
    JsonView() = default;

    [[nodiscard]] bool exists() const { return exists_; }
    [[nodiscard]] bool is_null() const;
    [[nodiscard]] bool is_object() const;
    [[nodiscard]] bool is_array() const;
    /// Whether the value is a number that is spelled without a point or an exponent.
    [[nodiscard]] bool is_integer() const;

    [[nodiscard]] std::optional<bool> boolean() const;
    [[nodiscard]] std::optional<double> number() const;
    /// A whole number from 0 to 2^53, however it is spelled: exporters write `3.0`.
    [[nodiscard]] std::optional<std::uint64_t> whole_number() const;
    [[nodiscard]] std::optional<std::string_view> text() const;

    /// The value as a glm vector, if it is a list of exactly that many numbers.
    template <typename Vector>
    [[nodiscard]] std::optional<Vector> vector() const {
        const std::vector<JsonView> list = items();
        if (std::ssize(list) != Vector::length()) return std::nullopt;
        Vector found;
        for (int k = 0; k < Vector::length(); ++k) {
            if (!list[k].number()) return std::nullopt;
            found[k] = static_cast<Vector::value_type>(*list[k].number());
        }
        return found;
    }

    [[nodiscard]] JsonView operator[](std::string_view key) const;
    [[nodiscard]] std::vector<JsonView> items() const;
    [[nodiscard]] std::vector<std::pair<std::string_view, JsonView>> members() const;

    /// The same value as one that can be changed and written. An absent value is null.
    [[nodiscard]] Json copy() const;

private:
    friend struct JsonAccess;

    std::array<std::uintptr_t, 2> element_{};  // simdjson's handle, opaque to keep its header out.
    bool exists_ = false;
};

struct JsonDocument {
    std::shared_ptr<const void> storage;
    JsonView root;
};

struct JsonError {
    bool too_deep = false;
    std::string reason;  ///< A sentence for a person, which gives the line of a syntax error.
};

/// Parses untrusted JSON. A leading byte-order mark and trailing padding of zero bytes are allowed.
[[nodiscard]] std::expected<JsonDocument, JsonError> parse_json(std::string_view text, std::size_t max_depth = 64);

}  // namespace meshsmith
