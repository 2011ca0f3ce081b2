#include <algorithm>
#include <utility>

#include <pugixml.hpp>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/document.hpp"

namespace meshsmith::llsd {
namespace {

Document value_of(const pugi::xml_node& element, int depth);

Document container_of(const pugi::xml_node& element, bool is_map, int depth) {
    Array items;
    Map members;
    std::string key;
    for (const pugi::xml_node& child : element.children()) {
        if (child.type() != pugi::node_element) continue;
        if (is_map && std::string_view(child.name()) == "key") {
            key = child.text().get();
            continue;
        }
        Document value = value_of(child, depth + 1);
        if (!value) return value;
        if (is_map) {
            // Taken, not copied: one long key before many values would otherwise fill the memory.
            members.emplace_back(std::exchange(key, {}), std::move(*value));
        } else {
            items.push_back(std::move(*value));
        }
    }
    return is_map ? Value{std::move(members)} : Value{std::move(items)};
}

/// UUIDs, dates and URIs are kept as their text.
Document value_of(const pugi::xml_node& element, int depth) {
    if (depth > max_depth) return std::unexpected(concat("it nests more than ", max_depth, " deep"));
    const std::string_view kind = element.name();
    const pugi::xml_text text = element.text();
    if (kind == "map" || kind == "array") return container_of(element, kind == "map", depth);
    if (kind == "string" || kind == "uuid" || kind == "date" || kind == "uri") return Value{std::string(text.get())};
    if (kind == "integer") return Value{text.as_int()};
    if (kind == "real") return Value{text.as_double()};
    if (kind == "boolean") return Value{text.as_bool()};
    if (kind == "undef") return Value{};
    if (auto bytes = kind == "binary" ? decode_base64(text.get()) : std::nullopt) return Value{std::move(*bytes)};
    return std::unexpected(concat("its element ", in_quotes(kind), " is not an LLSD value"));
}

}  // namespace

Document parse_xml(std::string_view text) {
    if (static_cast<std::size_t>(std::ranges::count(text, '<')) > max_values)
        return std::unexpected(concat("it holds more than ", grouped(max_values), " tags"));
    if (static_cast<std::size_t>(std::ranges::count(text, '=')) > max_values)
        return std::unexpected(concat("it holds more than ", grouped(max_values), " attributes"));
    constexpr unsigned keeping_blank_strings = pugi::parse_default | pugi::parse_ws_pcdata_single;
    pugi::xml_document document;
    if (const auto result = document.load_buffer(text.data(), text.size(), keeping_blank_strings, pugi::encoding_utf8);
        !result)
        return std::unexpected(concat("its XML does not parse at byte ", result.offset));
    if (!document.child("llsd")) return std::unexpected("it has no llsd element");
    return value_of(document.child("llsd").first_child(), 1);
}

}  // namespace meshsmith::llsd
