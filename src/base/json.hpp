#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace meshsmith {

/// A JSON value to be written; `JsonView` reads. Members keep their order, and a real is always
/// written as one (`2.0`), since the viewer ignores an integer where it wants a real.
class Json {
public:
    using Array = std::vector<Json>;
    using Member = std::pair<std::string, Json>;
    using Object = std::vector<Member>;

    Json();
    Json(bool value);
    Json(double value);
    Json(float value);  ///< Written with the digits of a float: 0.1, not 0.10000000149.
    Json(const char* value);
    Json(std::string_view value);
    Json(const std::string& value);
    Json(Array items);
    Json(std::int64_t value);
    template <std::integral Integer>
    Json(Integer value) : Json(static_cast<std::int64_t>(value)) {}

    // Out of line: inlined, these make every file that builds a document slow to compile.
    Json(const Json& other);
    Json(Json&& other) noexcept;
    Json& operator=(const Json& other);
    Json& operator=(Json&& other) noexcept;
    ~Json();

    [[nodiscard]] static Json object(std::initializer_list<Member> members = {});
    [[nodiscard]] static Json array(std::initializer_list<Json> items = {});

    template <typename Range>
    [[nodiscard]] static Json array_of(const Range& items) {
        return Array(items.begin(), items.end());
    }

    /// For glm's vectors.
    template <typename Vector>
    [[nodiscard]] static Json vector(const Vector& value) {
        Array items;
        items.reserve(Vector::length());
        for (int i = 0; i < Vector::length(); ++i) items.emplace_back(value[i]);
        return items;
    }

    /// The member of an object, added as null if it is new. A null becomes an object.
    Json& operator[](std::string_view key);
    Json& at(std::size_t index);
    void erase(std::string_view key);

    /// Adds to an array and returns the new item's index. A null becomes an array.
    std::size_t push(Json item);

    [[nodiscard]] std::string compact() const;
    /// Indented, with short values on one line, and ending in a newline.
    [[nodiscard]] std::string pretty() const;

private:
    void write(std::string& out, bool spaced) const;
    void write_indented(std::string& out, std::size_t indent) const;

    std::variant<std::monostate, bool, std::int64_t, float, double, std::string, Array, Object> value_;
};

}  // namespace meshsmith
