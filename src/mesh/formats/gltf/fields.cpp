#include "mesh/formats/gltf/fields.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::gltf {
namespace {

template <typename T>
std::optional<T> typed(const Fields& fields, std::string_view key, std::optional<T> (JsonView::*read)() const,
                       std::string_view expected) {
    const JsonView json = fields.json()[key];
    const std::optional<T> value = (json.*read)();
    if (json.exists() && !value) fields.refuse_value(key, expected);
    return value;
}

}  // namespace

Fields::Fields(JsonView object, std::string pointer, std::string_view owner, Findings& refusals)
    : object_(object),
      pointer_(std::move(pointer)),
      owner_(object["name"].text().value_or(owner)),
      refusals_(&refusals) {
    if (!object.exists() || object.is_object()) return;
    refuse({.code = Code::invalid_property, .message = "This must be a JSON object."});
    object_ = {};
}

bool Fields::require(std::initializer_list<std::string_view> keys) const {
    bool complete = exists();
    for (const std::string_view key : keys) {
        if (!exists() || has(key)) continue;
        refuse({.code = Code::invalid_property, .message = concat("The required property \"", key, "\" is missing.")});
        complete = false;
    }
    return complete;
}

std::optional<bool> Fields::boolean(std::string_view key) const {
    return typed(*this, key, &JsonView::boolean, "true or false");
}

std::optional<double> Fields::number(std::string_view key) const {
    return typed(*this, key, &JsonView::number, "a number");
}

std::optional<std::uint64_t> Fields::whole_number(std::string_view key) const {
    return typed(*this, key, &JsonView::whole_number, "a whole number, zero or more");
}

std::optional<std::string_view> Fields::text(std::string_view key) const {
    return typed(*this, key, &JsonView::text, "text");
}

std::vector<double> Fields::numbers(std::string_view key, std::size_t count) const {
    const JsonView json = object_[key];
    const std::vector<JsonView> items = json.items();
    std::vector<double> values;
    for (const JsonView& item : items)
        if (const auto value = item.number(); value && std::abs(*value) <= std::numeric_limits<float>::max())
            values.push_back(*value);
    if (values.size() == count && items.size() == count) return values;
    if (json.exists()) refuse_value(key, concat("a list of ", count, " finite numbers"));
    return {};
}

Index Fields::checked_index(JsonView json, std::string_view key, std::size_t count) const {
    const auto value = json.whole_number();
    if (value && *value < count) return static_cast<Index>(*value);
    if (value) {
        refuse({.code = Code::index_out_of_range,
                .message = concat(in_quotes(key), " refers to item ", *value, " of a list of ", count, "."),
                .found = figure(*value),
                .limit = figure(count)},
               key);
    } else if (json.exists()) {
        refuse_value(key, "an index");
    }
    return no_index;
}

Index Fields::index(std::string_view key, std::size_t count) const {
    return checked_index(object_[key], key, count);
}

std::vector<Index> Fields::indices(std::string_view key, std::size_t count) const {
    std::vector<Index> values;
    for (const JsonView& item : list(key))
        if (const Index value = checked_index(item, key, count); value != no_index) values.push_back(value);
    return values;
}

Fields Fields::object(std::string_view key) const {
    return {object_[key], concat(pointer_, "/", key), owner_, *refusals_};
}

std::vector<JsonView> Fields::list(std::string_view key) const {
    const JsonView json = object_[key];
    if (json.exists() && !json.is_array()) refuse_value(key, "a list");
    return json.items();
}

Fields Fields::item(std::string_view key, std::size_t position, JsonView json) const {
    return {json, concat(pointer_, "/", key, "/", position), owner_, *refusals_};
}

std::string Fields::where(std::string_view key) const {
    return place(owner_, key.empty() ? pointer_ : concat(pointer_, "/", key.substr(0, 120)));
}

void Fields::refuse(Finding refusal, std::string_view key) const {
    if (refusal.where.empty()) refusal.where = where(key);
    if (refusal.remedy.empty()) refusal.remedy = export_again;
    report(*refusals_, std::move(refusal));
}

void Fields::refuse_value(std::string_view key, std::string_view expected) const {
    refuse({.code = Code::invalid_property, .message = concat(in_quotes(key), " must be ", expected, ".")}, key);
}

}  // namespace meshsmith::gltf
