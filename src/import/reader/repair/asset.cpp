#include "import/reader/repair/asset.hpp"

namespace meshsmith::import::repairs {

void refresh(Asset& asset) {
    // The policy's depth was checked on opening, and steps add only a few levels.
    constexpr std::size_t any_depth = 2048;
    asset.parsed = parse_json(asset.json.compact(), any_depth).value();
}

void note_change(Asset& asset, Finding change) {
    asset.changed = true;
    report(asset.changes, std::move(change));
}

std::optional<std::size_t> index_in(JsonView value, std::size_t count) {
    const auto index = value.whole_number();
    return index && *index < count ? index : std::nullopt;
}

std::string place_of(JsonView item, std::string_view list, std::size_t index) {
    return place(item["name"].text().value_or(""), concat("/", list, "/", index));
}

ByteView keep(Asset& asset, Bytes bytes) {
    return *asset.storage.emplace_back(std::make_shared<Bytes>(std::move(bytes)));
}

std::optional<ByteView> bytes_in(const Asset& asset, JsonView view) {
    const auto buffer = index_in(view["buffer"], asset.buffers.size());
    const auto offset = view["byteOffset"].exists() ? view["byteOffset"].whole_number() : 0;
    const auto length = view["byteLength"].whole_number();
    if (!buffer || !offset || !length) return std::nullopt;
    return slice(asset.buffers[*buffer], *offset, *length);
}

std::size_t add_buffer(Asset& asset, ByteView bytes) {
    asset.buffers.push_back(bytes);
    return asset.buffers.size() - 1;
}

std::size_t add_view(Asset& asset, ByteView bytes, gltf::Target target) {
    Json view = Json::object({{"buffer", add_buffer(asset, bytes)}, {"byteLength", bytes.size()}});
    if (target != gltf::Target::none) view["target"] = static_cast<int>(target);
    return append(asset.json["bufferViews"], std::move(view));
}

void each_object(JsonView view, Json& edited, const ObjectVisitor& visit, std::string_view key) {
    const auto has_parts = [](JsonView value) { return value.is_object() || value.is_array(); };
    const std::vector<JsonView> items = view.items();
    for (std::size_t i = 0; i < items.size(); ++i)
        if (has_parts(items[i])) each_object(items[i], edited.at(i), visit, key);
    for (const auto& [name, member] : view.members())
        if (name != "extras" && !name.starts_with("KHR_xmp") && has_parts(member))
            each_object(member, edited[name], visit, name);
    if (view.is_object()) visit(key, view, edited);
}

void each_primitive(Asset& asset, const PrimitiveVisitor& visit) {
    const std::vector<JsonView> meshes = asset.root()["meshes"].items();
    for (std::size_t mesh = 0; mesh < meshes.size(); ++mesh) {
        const std::vector<JsonView> primitives = meshes[mesh]["primitives"].items();
        for (std::size_t i = 0; i < primitives.size(); ++i)
            if (primitives[i]["attributes"].is_object())
                visit(primitives[i], asset.json["meshes"].at(mesh)["primitives"].at(i),
                      place(meshes[mesh]["name"].text().value_or(""), concat("/meshes/", mesh, "/primitives/", i)));
    }
}

}  // namespace meshsmith::import::repairs
