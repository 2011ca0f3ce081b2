#include "base/json_view.hpp"

#include <bit>
#include <cmath>
#include <new>

#include <simdjson.h>

#include "base/json_error.hpp"
#include "base/text.hpp"

namespace meshsmith {

using Element = simdjson::dom::element;

struct JsonAccess {
    static JsonView wrap(Element element) {
        JsonView view;
        view.element_ = std::bit_cast<decltype(view.element_)>(element);
        view.exists_ = true;
        return view;
    }

    template <typename T>
    static std::optional<T> get(const JsonView& view) {
        T value{};
        if (!view.exists_ || std::bit_cast<Element>(view.element_).get(value) != simdjson::SUCCESS) return std::nullopt;
        return value;
    }
};

bool JsonView::is_null() const {
    return exists_ && std::bit_cast<Element>(element_).is_null();
}

bool JsonView::is_object() const {
    return JsonAccess::get<simdjson::dom::object>(*this).has_value();
}

bool JsonView::is_array() const {
    return JsonAccess::get<simdjson::dom::array>(*this).has_value();
}

bool JsonView::is_integer() const {
    return JsonAccess::get<std::int64_t>(*this).has_value();
}

std::optional<bool> JsonView::boolean() const {
    return JsonAccess::get<bool>(*this);
}

std::optional<double> JsonView::number() const {
    return JsonAccess::get<double>(*this);
}

std::optional<std::uint64_t> JsonView::whole_number() const {
    const auto value = number();
    if (!value || *value < 0 || *value > 0x1p53 || *value != std::floor(*value)) return std::nullopt;
    return static_cast<std::uint64_t>(*value);
}

std::optional<std::string_view> JsonView::text() const {
    return JsonAccess::get<std::string_view>(*this);
}

JsonView JsonView::operator[](std::string_view key) const {
    // Of repeated keys the last wins, as in JavaScript: the gate must judge what clients will draw.
    JsonView found;
    if (const auto object = JsonAccess::get<simdjson::dom::object>(*this))
        for (const auto member : *object)
            if (member.key == key) found = JsonAccess::wrap(member.value);
    return found;
}

std::vector<JsonView> JsonView::items() const {
    std::vector<JsonView> views;
    if (const auto array = JsonAccess::get<simdjson::dom::array>(*this)) {
        views.reserve(array->size());
        for (const Element item : *array) views.push_back(JsonAccess::wrap(item));
    }
    return views;
}

std::vector<std::pair<std::string_view, JsonView>> JsonView::members() const {
    std::vector<std::pair<std::string_view, JsonView>> views;
    if (const auto object = JsonAccess::get<simdjson::dom::object>(*this))
        for (const auto member : *object) views.emplace_back(member.key, JsonAccess::wrap(member.value));
    return views;
}

Json JsonView::copy() const {
    if (const auto flag = boolean()) return *flag;
    if (const auto integer = JsonAccess::get<std::int64_t>(*this)) return *integer;
    if (const auto real = number()) return *real;
    if (const auto string = text()) return *string;
    Json json = is_array() ? Json::array() : is_object() ? Json::object() : Json();
    for (const JsonView& item : items()) json.push_back(item.copy());
    const auto all_members = members();
    // An object copies all that it holds each time that it grows.
    if (!all_members.empty()) json.get_ref<Json::object_t&>().reserve(all_members.size());
    for (const auto& [key, value] : all_members) json[key] = value.copy();
    return json;
}

std::expected<JsonDocument, JsonError> parse_json(std::string_view text, std::size_t max_depth) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    while (text.ends_with('\0')) text.remove_suffix(1);
    if (text.empty()) return std::unexpected(JsonError{.reason = "It is empty."});

    auto storage = std::make_shared<simdjson::dom::document>();
    simdjson::dom::parser parser;
    Element root;
    auto error = parser.allocate(text.size(), max_depth + 1);
    if (error == simdjson::SUCCESS) error = parser.parse_into_document(*storage, text.data(), text.size()).get(root);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::DEPTH_ERROR)
        return std::unexpected(
            JsonError{.too_deep = true, .reason = concat("It nests more than ", max_depth, " deep.")});
    if (error != simdjson::SUCCESS) return std::unexpected(JsonError{.reason = describe_json_error(text)});
    return JsonDocument{.storage = std::move(storage), .root = JsonAccess::wrap(root)};
}

}  // namespace meshsmith
