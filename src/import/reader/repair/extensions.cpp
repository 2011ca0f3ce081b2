#include "import/reader/repair/extensions.hpp"

namespace meshsmith::import::repairs {
namespace {

constexpr std::array<std::string_view, 2> declarations{"extensionsUsed", "extensionsRequired"};

/// Their data is now plain glTF, which the step that decoded it has reported.
bool is_decoded(std::string_view name) {
    return name == "KHR_draco_mesh_compression" || name == "EXT_meshopt_compression" ||
           name == "KHR_meshopt_compression" || name == "EXT_mesh_gpu_instancing";
}

/// No policy can allow these, since the gate reads only PNG and JPEG.
bool is_image_format(std::string_view name) {
    return name == "EXT_texture_webp" || name == "EXT_texture_avif" || name == "KHR_texture_basisu" ||
           name == "MSFT_texture_dds";
}

bool is_unwanted(std::string_view name, const Policy& policy) {
    return is_decoded(name) || is_image_format(name) || !std::ranges::contains(policy.extensions, name);
}

ExtensionNames names_in(JsonView list) {
    ExtensionNames names;
    for (const JsonView& item : list.items())
        if (const auto name = item.text()) names.emplace(*name);
    return names;
}

/// Without these the geometry would be misread, so they stay for the gate to refuse.
bool is_indispensable(std::string_view name, const ExtensionNames& required) {
    return name == "KHR_mesh_quantization" ||
           (name.ends_with("_compression") && !is_decoded(name) && required.contains(name));
}

std::string_view consequence_of(std::string_view name) {
    if (name == "KHR_lights_punctual") return ", with its lights";
    if (name == "KHR_animation_pointer") return ", with the channels that it animated";
    if (name == "VRM" || name == "VRMC_vrm") return ", with its expressions, gaze and other avatar settings";
    if (name == "VRMC_materials_mtoon") return ", with its toon shading";
    if (is_image_format(name)) return ". Its textures use a PNG or JPEG where one could be had";
    return ", with whatever it added";
}

void filter_declarations(Asset& asset, const std::function<bool(std::string_view)>& stays) {
    for (const std::string_view list : declarations) {
        Json::array_t kept;
        ExtensionNames seen;
        for (const JsonView& item : asset.root()[list].items())
            if (const auto name = item.text(); name && stays(*name) && seen.emplace(*name).second)
                kept.emplace_back(*name);
        if (kept.empty()) {
            asset.json.erase(list);
        } else {
            asset.json[list] = std::move(kept);
        }
    }
}

/// A channel of KHR_animation_pointer has no target without it.
void drop_pointer_channels(Asset& asset) {
    Json::array_t animations;
    for (const JsonView& animation : asset.root()["animations"].items()) {
        Json::array_t channels;
        for (const JsonView& channel : animation["channels"].items())
            if (channel["target"]["path"].text() != "pointer") channels.push_back(channel.copy());
        if (!channels.empty()) animations.emplace_back(animation.copy())["channels"] = std::move(channels);
    }
    asset.json["animations"] = std::move(animations);
    refresh(asset);
}

}  // namespace

ExtensionNames extensions_in_use(Asset& asset) {
    ExtensionNames names;
    each_object(asset.root(), asset.json, [&](std::string_view, JsonView object, Json&) {
        for (const auto& [name, content] : object["extensions"].members()) names.emplace(name);
    });
    return names;
}

bool removal_leaves_orphans(const ExtensionNames& in_use, const Policy& policy) {
    const auto goes = [&](const std::string& name) { return is_unwanted(name, policy); };
    const auto is_understood = [&, defaults = Policy()](const std::string& name) {
        return goes(name) || std::ranges::contains(defaults.extensions, name);
    };
    return std::ranges::any_of(in_use, goes) && std::ranges::all_of(in_use, is_understood);
}

void remove_extensions(Asset& asset, const Policy& policy) {
    const ExtensionNames required = names_in(asset.root()["extensionsRequired"]);
    const ExtensionNames in_use = extensions_in_use(asset);
    ExtensionNames going = in_use;
    for (const std::string_view list : declarations) going.merge(names_in(asset.root()[list]));
    std::erase_if(
        going, [&](const std::string& name) { return !is_unwanted(name, policy) || is_indispensable(name, required); });
    if (going.empty()) return;

    each_object(asset.root(), asset.json, [&](std::string_view, JsonView object, Json& edited) {
        const auto members = object["extensions"].members();
        std::size_t removed = 0;
        for (const auto& [name, content] : members) {
            if (!going.contains(name)) continue;
            edited["extensions"].erase(name);
            if (++removed == members.size()) edited.erase("extensions");
        }
    });
    filter_declarations(asset, [&](std::string_view name) { return !going.contains(name); });
    refresh(asset);
    if (going.contains("KHR_animation_pointer")) drop_pointer_channels(asset);

    asset.changed = true;
    for (const std::string& name : going) {
        if (is_decoded(name) && in_use.contains(name)) continue;
        note_change(asset, {.code = Code::extension_removed,
                            .message = concat("The extension ", in_quotes(name), " is not accepted, and was removed",
                                              in_use.contains(name) ? consequence_of(name) : ". Nothing used it", ".",
                                              required.contains(name) && !is_image_format(name)
                                                  ? " The file calls it required, so check how the model looks."
                                                  : ""),
                            .found = valid_utf8(name.substr(0, 120))});
    }
}

void declare_extensions(Asset& asset, const ExtensionNames& once_in_use) {
    ExtensionNames needed = extensions_in_use(asset);
    const auto stays = [&](std::string_view name) { return needed.contains(name) || !once_in_use.contains(name); };
    filter_declarations(asset, stays);
    for (const std::string& name : names_in(asset.root()["extensionsRequired"]))
        if (stays(name)) needed.insert(name);
    const ExtensionNames declared = names_in(asset.root()["extensionsUsed"]);
    for (const std::string& name : needed)
        if (!declared.contains(name)) asset.json["extensionsUsed"].push_back(name);
    refresh(asset);
}

}  // namespace meshsmith::import::repairs
