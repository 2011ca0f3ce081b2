#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

using Names = std::set<std::string>;

bool is_null(JsonView value) {
    return !value.is_object() && !value.is_array() && !value.number() && !value.text() && !value.boolean();
}

/// Exporters built on fixed structures write -1 for a reference that is not there.
bool refers_to_nothing(std::string_view owner, std::string_view key, JsonView value) {
    constexpr std::array<std::string_view, 10> references{"bufferView", "camera", "indices", "inverseBindMatrices",
                                                          "material",   "mesh",   "sampler", "skeleton",
                                                          "skin",       "source"};
    if (key.ends_with("Texture")) return value["index"].number() == -1;
    return value.number() == -1 &&
           (owner == "attributes" || owner == "targets" || std::ranges::contains(references, key));
}

bool is_unknown_wrap(std::string_view owner, std::string_view key, JsonView value) {
    constexpr std::array<std::uint64_t, 3> wraps{10497, 33071, 33648};
    return owner == "samplers" && (key == "wrapS" || key == "wrapT") &&
           !std::ranges::contains(wraps, value.whole_number());
}

void note_names(Asset& asset, const Names& names, std::string_view what_happened) {
    if (names.empty()) return;
    note_change(asset, {.code = Code::file_repaired,
                        .message = concat(what_happened, ": ", listed(std::vector(names.begin(), names.end())), ".")});
}

}  // namespace

void mend_properties(Asset& asset) {
    Names removed;
    Names corrected;
    const auto mend_object = [&](std::string_view owner, JsonView object, Json& edited) {
        for (const auto& [key, value] : object.members()) {
            if (key == "extras") continue;
            if (!is_null(value) && !refers_to_nothing(owner, key, value) && !is_unknown_wrap(owner, key, value))
                continue;
            edited.erase(key);
            removed.insert(in_quotes(key));
        }
        if (const auto mode = object["alphaMode"].text(); mode && owner == "materials") {
            for (const std::string_view known : {"OPAQUE", "MASK", "BLEND"}) {
                if (*mode == known || lower_case(*mode) != lower_case(known)) continue;
                edited["alphaMode"] = known;
                corrected.insert(in_quotes("alphaMode"));
            }
        }
        if (owner != "nodes") return;
        const std::vector<JsonView> children = object["children"].items();
        Indices seen;
        Json::array_t distinct;
        for (const JsonView& child : children)
            if (!child.whole_number() || seen.insert(*child.whole_number()).second) distinct.push_back(child.copy());
        if (distinct.size() == children.size()) return;
        edited["children"] = std::move(distinct);
        corrected.insert(in_quotes("children"));
    };
    each_object(asset.root(), asset.json, mend_object);
    note_names(asset, removed, "Properties that were null, -1 or no known value were left out");
    note_names(asset, corrected, "Properties in the wrong letter case or with repeated items were corrected");
    refresh(asset);
}

}  // namespace meshsmith::import::repairs
