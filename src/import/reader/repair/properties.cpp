#include <charconv>

#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

using Names = std::set<std::string>;

/// One member of an object. `owner` names the object, or the list that holds it.
struct Member {
    std::string_view owner;
    std::string_view key;
    JsonView value;

    [[nodiscard]] bool is_one_of(std::initializer_list<std::string_view> keys) const {
        return std::ranges::contains(keys, key);
    }
};

/// The lengths of the lists in which a stray reference costs only a look, so that the model is better off without it.
struct ListLengths {
    std::size_t images = 0;
    std::size_t materials = 0;
    std::size_t samplers = 0;
    std::size_t textures = 0;
};

/// Exporters built on fixed structures write -1, or an empty object, for a reference that is not there.
bool refers_to_nothing(const Member& member, const ListLengths& lengths) {
    const auto& [owner, key, value] = member;
    if (key.ends_with("Texture") && (value.is_object() || value.is_array() || value.number()))
        return !index_in(value["index"], lengths.textures);
    if (owner == "primitives" && key == "material") return !index_in(value, lengths.materials);
    if (owner == "textures" && key == "sampler") return !index_in(value, lengths.samplers);
    if (owner == "textures" && key == "source") return !index_in(value, lengths.images);
    return value.number() == -1 &&
           (owner == "attributes" || owner == "targets" ||
            member.is_one_of({"bufferView", "camera", "indices", "inverseBindMatrices", "magFilter", "mesh",
                              "minFilter", "mode", "scene", "skeleton", "skin", "source", "target", "texCoord"}));
}

bool has_no_known_value(const Member& member) {
    const auto& [owner, key, value] = member;
    constexpr std::array<std::uint64_t, 3> wraps{10497, 33071, 33648};
    if (owner == "samplers" && member.is_one_of({"wrapS", "wrapT"}))
        return !std::ranges::contains(wraps, value.whole_number());
    if (owner == "bufferViews" && key == "byteStride") return value.number() == 0;
    if (owner == "accessors" && member.is_one_of({"min", "max"}))
        return value.items().empty() ||
               !std::ranges::all_of(value.items(), [](JsonView item) { return item.number().has_value(); });
    // Some languages print an empty object as an empty list, and others do the reverse.
    if (member.is_one_of({"extensions", "pbrMetallicRoughness", "sparse"}))
        return value.is_array() && value.items().empty();
    if (member.is_one_of({"children", "targets"})) return value.is_object() && value.members().empty();
    return false;
}

/// A number, even if it is written as text or as a list of one.
std::optional<double> number_in(JsonView value) {
    if (const std::vector<JsonView> items = value.items(); items.size() == 1) return items.front().number();
    const auto text = value.text();
    if (!text) return value.number();
    double number = 0;
    const char* const last = std::to_address(text->end());
    const auto [end, error] = std::from_chars(std::to_address(text->begin()), last, number);
    return error == std::errc() && end == last && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

/// The default of a property that is a vector, or an empty list for any other.
std::vector<double> default_vector(const Member& member) {
    const auto& [owner, key, value] = member;
    const bool is_glossy = owner == "KHR_materials_pbrSpecularGlossiness";
    if (owner == "nodes" && key == "translation") return {0, 0, 0};
    if (owner == "nodes" && key == "rotation") return {0, 0, 0, 1};
    if (owner == "nodes" && key == "scale") return {1, 1, 1};
    if (owner == "nodes" && key == "matrix") return {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    if (owner == "KHR_texture_transform" && key == "offset") return {0, 0};
    if (owner == "KHR_texture_transform" && key == "scale") return {1, 1};
    if (key == "baseColorFactor" || (is_glossy && key == "diffuseFactor")) return {1, 1, 1, 1};
    if (key == "specularColorFactor" || (is_glossy && key == "specularFactor")) return {1, 1, 1};
    if (member.is_one_of({"emissiveFactor", "sheenColorFactor"})) return {0, 0, 0};
    return {};
}

/// A vector is cut or filled from its default, and one number stands for every axis. A rotation or a matrix of another
/// length means something else, so it becomes the default.
std::optional<Json> corrected_vector(const Member& member, std::vector<double> vector) {
    const std::vector<JsonView> items = member.value.items();
    if (items.size() == vector.size() &&
        std::ranges::all_of(items, [](JsonView item) { return item.number().has_value(); }))
        return std::nullopt;
    if (member.is_one_of({"rotation", "matrix"}) && items.size() != vector.size()) return Json(vector);
    const std::optional<double> single = number_in(member.value);
    for (std::size_t k = 0; k < vector.size(); ++k)
        vector[k] = single && k < 3 ? *single : k < items.size() ? number_in(items[k]).value_or(vector[k]) : vector[k];
    return Json(vector);
}

/// A list of nodes without those that are repeated or are -1.
std::optional<Json> corrected_nodes(JsonView list) {
    const std::vector<JsonView> nodes = list.items();
    Indices seen;
    Json::array_t distinct;
    for (const JsonView& node : nodes)
        if (node.whole_number() ? seen.insert(*node.whole_number()).second : node.number() != -1 && !node.is_null())
            distinct.push_back(node.copy());
    return distinct.size() == nodes.size() ? std::nullopt : std::optional<Json>(std::move(distinct));
}

std::optional<Json> corrected_alpha_mode(JsonView value) {
    const std::string_view mode = value.text().value_or("");
    for (const std::string_view known : {"OPAQUE", "MASK", "BLEND"})
        if (lower_case(mode) == lower_case(known)) return mode == known ? std::nullopt : std::optional<Json>(known);
    return Json("OPAQUE");
}

/// What the exporter meant by a value of the wrong form. Nothing if it is right, or past guessing.
std::optional<Json> corrected(const Member& member) {
    const auto& [owner, key, value] = member;
    if (std::vector<double> vector = default_vector(member); !vector.empty())
        return corrected_vector(member, std::move(vector));
    if ((owner == "nodes" && key == "children") ||
        (owner == "scenes" && key == "nodes" && std::ranges::contains(value.items(), -1, &JsonView::number)))
        return corrected_nodes(value);
    if (owner == "materials" && key == "alphaMode") return corrected_alpha_mode(value);
    if (owner == "asset" && key == "version" && value.number()) return Json("2.0");
    if (member.is_one_of({"doubleSided", "normalized"}) && !value.boolean())
        return Json(number_in(value).value_or(0) != 0 || lower_case(value.text().value_or("")) == "true");
    const bool is_scalar =
        key.ends_with("Factor") || member.is_one_of({"alphaCutoff", "emissiveStrength", "ior", "strength", "texCoord"});
    if (const auto number = number_in(value); is_scalar && number && !value.number()) return Json(*number);
    return std::nullopt;
}

void note_names(Asset& asset, const Names& names, std::string_view what_happened) {
    if (names.empty()) return;
    note_change(asset, {.code = Code::file_repaired,
                        .message = concat(what_happened, ": ", listed(std::vector(names.begin(), names.end())), ".")});
}

}  // namespace

void mend_properties(Asset& asset) {
    const auto length = [&](std::string_view list) { return asset.root()[list].items().size(); };
    const ListLengths lengths{length("images"), length("materials"), length("samplers"), length("textures")};
    Names removed;
    Names rewritten;
    each_object(asset.root(), asset.json, [&](std::string_view owner, JsonView object, Json& edited) {
        // VRM 0.x has tables of its own whose keys only look like glTF's.
        if (owner.ends_with("Properties")) return;
        for (const auto& [key, value] : object.members()) {
            if (key == "extras") continue;
            const Member member{.owner = owner, .key = key, .value = value};
            if (value.is_null() || refers_to_nothing(member, lengths) || has_no_known_value(member)) {
                edited.erase(key);
                removed.insert(in_quotes(key));
            } else if (std::optional<Json> better = corrected(member)) {
                edited[key] = std::move(*better);
                rewritten.insert(in_quotes(key));
            }
        }
    });
    note_names(asset, removed, "Properties that were empty, or referred to nothing, were left out");
    note_names(asset, rewritten, "Properties that the exporter wrote in the wrong form were corrected");
    refresh(asset);
}

}  // namespace meshsmith::import::repairs
