#include <set>

#include "base/text.hpp"
#include "mesh/formats/gltf/sections.hpp"

namespace meshsmith::gltf {
namespace {

struct Search {
    std::vector<ExtensionUse> uses;
    std::set<std::string_view> seen;
    std::string pointer;

    void note(std::string_view name, std::string_view at) {
        if (seen.insert(name).second)
            uses.push_back({.name = std::string(name), .pointer = std::string(at.substr(0, 200))});
    }

    void descend(std::string_view step, JsonView json) {
        if (!json.is_object() && !json.is_array()) return;
        const std::size_t length = pointer.size();
        pointer += concat("/", step.substr(0, 120));
        if (step == "extensions")
            for (const auto& [name, content] : json.members()) note(name, pointer);
        visit(json);
        pointer.resize(length);
    }

    void visit(JsonView json) {
        // `extras` and XMP's packets belong to the application, and may hold anything.
        for (const auto& [key, member] : json.members())
            if (key != "extras" && !key.starts_with("KHR_xmp")) descend(key, member);
        std::size_t position = 0;
        for (const JsonView& item : json.items()) descend(std::to_string(position++), item);
    }
};

}  // namespace

std::vector<ExtensionUse> find_extensions(const Fields& root) {
    Search search;
    search.visit(root.json());
    for (const std::string_view list : {"extensionsRequired", "extensionsUsed"}) {
        for (const JsonView& item : root.list(list)) {
            if (const auto name = item.text()) {
                search.note(*name, concat("/", list));
            } else {
                root.refuse_value(list, "a list of names");
            }
        }
    }
    return std::move(search.uses);
}

}  // namespace meshsmith::gltf
