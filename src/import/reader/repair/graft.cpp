#include "import/reader/repair/graft.hpp"

namespace meshsmith::import::repairs {

Graft::Graft(const Asset& source, Asset& target, std::map<std::string, std::size_t> target_materials)
    : source_(source), target_(target), target_materials_(std::move(target_materials)) {
    for (std::size_t index = 0; const JsonView& node : target.root()["nodes"].items())
        target_nodes_.emplace(node["name"].text().value_or(""), index++);
    target_nodes_.erase("");
}

const std::vector<JsonView>& Graft::items(std::string_view list) {
    const auto [entry, is_new] = items_.try_emplace(list);
    if (is_new) entry->second = source_.root()[list].items();
    return entry->second;
}

void Graft::follow(std::string_view list, JsonView reference, Json& edited) {
    const auto index = index_in(reference, items(list).size());
    edited = index ? copy_item(list, *index) : std::size_t{no_index};
}

std::size_t Graft::copy_item(std::string_view list, std::size_t index) {
    if (const auto known = copies_.find({list, index}); known != copies_.end()) return known->second;
    const JsonView item = items(list)[index];
    Json copy = item.copy();
    copy_references(list, item, copy);
    return copies_[{list, index}] = append(target_.json[list], std::move(copy));
}

void Graft::copy_references(std::string_view list, JsonView item, Json& copy) {
    if (list == "bufferViews") {
        // Whole buffers are shared, so that views which overlap are still packed once.
        const auto buffer = index_in(item["buffer"], source_.buffers.size());
        if (buffer && !copies_.contains({"buffers", *buffer}))
            copies_[{"buffers", *buffer}] = add_buffer(target_, source_.buffers[*buffer]);
        copy["buffer"] = buffer ? copies_[{"buffers", *buffer}] : std::size_t{no_index};
        return;
    }
    each_object(item, copy, [&](std::string_view owner, JsonView object, Json& edited) {
        for (const auto& [key, value] : object.members()) {
            if (key == "bufferView") follow("bufferViews", value, edited[key]);
            if (list == "materials" && owner.ends_with("Texture") && key == "index")
                follow("textures", value, edited[key]);
            if (list == "textures" && key == "source") follow("images", value, edited[key]);
            if (list == "textures" && key == "sampler") follow("samplers", value, edited[key]);
        }
    });
}

void Graft::share_material(JsonView primitive, Json& edited) {
    const auto own = index_in(primitive["material"], items("materials").size());
    const std::string name(own ? items("materials")[*own]["name"].text().value_or("") : "");
    const auto shared = target_materials_.size() == 1 ? target_materials_.begin()
                        : name.empty()                ? target_materials_.end()
                                                      : target_materials_.find(name);
    if (shared != target_materials_.end()) {
        if (shared->second != no_index) edited["material"] = shared->second;
    } else if (own) {
        edited["material"] = copy_item("materials", *own);
    }
}

std::size_t Graft::copy_mesh(std::size_t mesh, bool with_materials) {
    if (const auto known = copies_.find({"meshes", mesh}); known != copies_.end()) return known->second;
    const auto copy_accessors = [&](JsonView table) {
        Json copy = Json::object();
        for (const auto& [name, accessor] : table.members()) follow("accessors", accessor, copy[name]);
        return copy;
    };
    const JsonView original = items("meshes")[mesh];
    Json copy = Json::object({{"primitives", Json::array()}});
    for (const JsonView& primitive : original["primitives"].items()) {
        Json edited = Json::object({{"attributes", copy_accessors(primitive["attributes"])}});
        if (primitive["indices"].exists()) follow("accessors", primitive["indices"], edited["indices"]);
        if (primitive["mode"].exists()) edited["mode"] = primitive["mode"].copy();
        for (const JsonView& target : primitive["targets"].items()) edited["targets"].push_back(copy_accessors(target));
        if (with_materials) share_material(primitive, edited);
        copy["primitives"].push_back(std::move(edited));
    }
    if (original["weights"].exists()) copy["weights"] = original["weights"].copy();
    return copies_[{"meshes", mesh}] = append(target_.json["meshes"], std::move(copy));
}

std::optional<std::size_t> Graft::copy_skin(std::size_t skin) {
    if (const auto known = copies_.find({"skins", skin}); known != copies_.end()) return known->second;
    const JsonView original = items("skins")[skin];
    Json copy = Json::object({{"joints", Json::array()}});
    for (const JsonView& joint : original["joints"].items()) {
        const auto node = index_in(joint, items("nodes").size());
        const auto namesake = target_nodes_.find(node ? items("nodes")[*node]["name"].text().value_or("") : "");
        if (namesake == target_nodes_.end()) return std::nullopt;
        copy["joints"].push_back(namesake->second);
    }
    if (original["inverseBindMatrices"].exists())
        follow("accessors", original["inverseBindMatrices"], copy["inverseBindMatrices"]);
    return copies_[{"skins", skin}] = append(target_.json["skins"], std::move(copy));
}

}  // namespace meshsmith::import::repairs
