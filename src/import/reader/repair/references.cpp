#include "import/reader/repair/references.hpp"

#include "mesh/formats/gltf/fields.hpp"

namespace meshsmith::import::repairs {
namespace {

bool is_reference(std::string_view list, std::string_view owner, std::string_view key) {
    if (list == "textures") return owner.ends_with("Texture") && key == "index";
    if (list == "images") return owner == "textures" && key == "source";
    if (list == "bufferViews") return key == "bufferView";
    if (list == "nodes")
        return (owner == "nodes" && key == "children") || (owner == "scenes" && key == "nodes") ||
               (owner == "skins" && key == "joints") || (owner == "target" && key == "node");
    return owner == "targets" || (owner == "primitives" && (key == "attributes" || key == "indices")) ||
           (owner == "EXT_mesh_gpu_instancing" && key == "attributes") ||
           (owner == "skins" && key == "inverseBindMatrices") ||
           (owner == "samplers" && (key == "input" || key == "output"));
}

void each_reference(Asset& asset, std::string_view list, const std::function<void(std::size_t, Json&)>& visit) {
    const auto visit_numbers = [&](JsonView value, Json& edited) {
        if (const auto index = value.whole_number()) visit(*index, edited);
        const std::vector<JsonView> items = value.items();
        for (std::size_t i = 0; i < items.size(); ++i)
            if (const auto index = items[i].whole_number()) visit(*index, edited.at(i));
    };
    each_object(asset.root(), asset.json, [&](std::string_view owner, JsonView object, Json& edited) {
        for (const auto& [key, value] : object.members()) {
            if (key == "extras" || !is_reference(list, owner, key)) continue;
            visit_numbers(value, edited[key]);
            for (const auto& [name, member] : value.members()) visit_numbers(member, edited[key][name]);
        }
    });
}

}  // namespace

Indices items_wanted(Asset& asset, std::string_view list) {
    Indices wanted = asset.spare[list];
    each_reference(asset, list, [&](std::size_t index, Json&) { wanted.insert(index); });
    return wanted;
}

void spare_unused(Asset& asset) {
    for (const std::string_view list : pruned_lists) {
        const Indices wanted = items_wanted(asset, list);
        const std::size_t count = asset.root()[list].items().size();
        for (std::size_t i = 0; i < count; ++i)
            if (!wanted.contains(i)) asset.spare[list].insert(i);
    }
}

void prune(Asset& asset) {
    for (const std::string_view list : pruned_lists) {
        const std::vector<JsonView> items = asset.root()[list].items();
        const Indices wanted = items_wanted(asset, list);
        std::vector<std::size_t> renumbered(items.size());
        Json::array_t kept;
        for (std::size_t i = 0; i < items.size(); ++i) {
            renumbered[i] = kept.size();
            if (wanted.contains(i)) kept.push_back(items[i].copy());
        }
        if (kept.size() == items.size()) continue;
        each_reference(asset, list, [&](std::size_t index, Json& reference) {
            if (index < renumbered.size()) reference = renumbered[index];
        });
        asset.json[list] = std::move(kept);
        refresh(asset);
    }
}

StepResult check_references(Asset& asset) {
    for (const std::string_view list : {"accessors", "bufferViews", "nodes"}) {
        const std::size_t count = asset.root()[list].items().size();
        std::optional<std::size_t> stray;
        each_reference(asset, list, [&](std::size_t index, Json&) {
            if (index >= count) stray = index;
        });
        if (stray)
            return refused({.code = Code::index_out_of_range,
                            .message = concat("The file refers to item ", *stray, " of its ", count, " ", list, "."),
                            .where = concat("/", list),
                            .found = figure(*stray),
                            .limit = figure(count),
                            .remedy = std::string(gltf::export_again)});
    }
    return {};
}

}  // namespace meshsmith::import::repairs
