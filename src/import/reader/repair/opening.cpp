#include "import/reader/repair/opening.hpp"

#include "import/reader/repair/json_slips.hpp"
#include "import/text.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/gltf/fields.hpp"

namespace meshsmith::import::repairs {
namespace {

Result<gltf::Container> split(ByteView file, Asset& asset) {
    if (!gltf::is_glb(file)) {
        asset.changed = true;
        return gltf::Container{.json = text_of(file)};
    }
    constexpr std::size_t length_offset = 8;
    auto container = gltf::split_glb(file);
    if (container || file.size() < length_offset + 4) return container;
    // Chunks have lengths of their own, so they show whether only the header is wrong.
    Bytes corrected(file.begin(), file.end());
    const auto length = static_cast<std::uint32_t>(file.size());
    std::memcpy(&corrected[length_offset], &length, sizeof(length));
    auto whole = gltf::split_glb(keep(asset, std::move(corrected)));
    if (!whole) return container;
    note_change(asset, {.code = Code::file_repaired, .message = "The length in the GLB's header was corrected."});
    return whole;
}

Result<JsonDocument> parse(std::string_view json, Asset& asset, const Policy& policy) {
    const std::string text = text_in_file(bytes_of(json));
    const std::string valid = valid_utf8(text);
    if (valid != text)
        note_change(asset, {.code = Code::file_repaired,
                            .message = "Some of the JSON's text is not UTF-8, and those characters were replaced."});
    asset.changed |= text != json;
    auto parsed = parse_json(valid, policy.max_json_depth);
    if (!parsed && !parsed.error().too_deep) {
        parsed = parse_json(without_json_slips(valid), policy.max_json_depth);
        if (parsed)
            note_change(
                asset,
                {.code = Code::file_repaired,
                 .message = "Numbers or characters that JSON cannot hold, such as NaN, were corrected or left out."});
    }
    if (parsed) return std::move(*parsed);
    if (parsed.error().too_deep)
        return refused({.code = Code::nesting_too_deep,
                        .message = concat("The file's JSON nests more than ", policy.max_json_depth, " deep."),
                        .limit = figure(policy.max_json_depth),
                        .remedy = "Export without custom properties."});
    return refused({.code = Code::malformed_json,
                    .message = concat("The file's JSON is not valid. ", parsed.error().reason),
                    .remedy = "Correct it there if you edited the file, or else copy or export it again."});
}

StepResult check_outline(JsonView root, const Policy& policy) {
    const auto misshapen = [](std::string_view key, std::string_view expected) {
        return refused({.code = Code::invalid_property,
                        .message = concat(in_quotes(key), " must be ", expected, "."),
                        .where = concat("/", key),
                        .remedy = std::string(gltf::export_again)});
    };
    const auto version = root["asset"]["version"].number() == 2 ? "2.0" : root["asset"]["version"].text();
    if (!version) return misshapen("asset", "an object that gives the glTF version");
    if (!version->starts_with("2."))
        return refused({.code = Code::unsupported_version,
                        .message = concat("The file is glTF ", in_quotes(*version), ", and only 2.0 is read."),
                        .found = valid_utf8(version->substr(0, 20)),
                        .limit = "2.0",
                        .remedy = "Export it again as glTF 2.0."});
    for (const std::string_view key : {"accessors", "buffers", "bufferViews", "images", "materials", "meshes", "nodes",
                                       "samplers", "scenes", "skins", "textures"}) {
        const std::vector<JsonView> items = root[key].items();
        const bool is_absent = !root[key].exists() || root[key].is_null();
        if (!is_absent && (!root[key].is_array() || !std::ranges::all_of(items, &JsonView::is_object)))
            return misshapen(key, "a list of objects");
        if (items.size() > policy.max_list_length)
            return refused({.code = key == "nodes" ? Code::too_many_nodes : Code::json_too_large,
                            .message = concat("The file lists ", grouped(items.size()), " ", key, "; at most ",
                                              grouped(policy.max_list_length), " of any kind are read."),
                            .where = concat("/", key),
                            .found = figure(items.size()),
                            .limit = figure(policy.max_list_length),
                            .remedy = "Join objects that belong together, and export without unused data."});
    }
    return {};
}

}  // namespace

Result<OpenedAsset> open_asset(ByteView file, const Policy& policy) {
    Asset asset;
    const auto container = split(file, asset);
    if (!container) return std::unexpected(container.error());
    const auto document = parse(container->json, asset, policy);
    if (!document) return std::unexpected(document.error());
    if (const StepResult outline = check_outline(document->root, policy); !outline)
        return std::unexpected(outline.error());
    asset.json = document->root.copy();
    refresh(asset);  // The copy has one of each repeated key, and the root must agree with it.
    return OpenedAsset{
        .asset = std::move(asset),
        .binary_chunk = container->binary,
        .is_too_large = file.size() > policy.max_file_bytes || container->json.size() > policy.max_json_bytes};
}

}  // namespace meshsmith::import::repairs
