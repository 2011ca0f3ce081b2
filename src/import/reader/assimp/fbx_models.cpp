#include "import/reader/assimp/fbx_models.hpp"

#include <algorithm>
#include <deque>

namespace meshsmith::import {
namespace {

using Id = std::int64_t;

struct Link {
    Id from = 0;
    Id to = 0;
    std::size_t place = 0;  ///< Among the connections.
};

/// Those between objects, not properties.
std::vector<Link> links_of(const FbxRecord& file) {
    std::vector<Link> links;
    const std::vector<FbxRecord>& records = file.child("Connections").children;
    for (std::size_t place = 0; place < records.size(); ++place) {
        const auto from = records[place].id(1);
        const auto to = records[place].id(2);
        if (records[place].text(0) == "OO" && from && to) links.push_back({*from, *to, place});
    }
    return links;
}

std::map<Id, const FbxRecord*> objects_of(const FbxRecord& file) {
    std::map<Id, const FbxRecord*> objects;
    for (const FbxRecord& object : file.child("Objects").children)
        if (const auto id = object.id(0)) objects[*id] = &object;
    return objects;
}

void read_properties(const FbxRecord& owner, FbxModel& model) {
    for (const FbxRecord& property : owner.child("Properties70").children) {
        const std::string_view key = property.text(0);
        const double value = property.number(4).value_or(1);
        if (key == "Lcl Scaling") {
            model.scale = {value, property.number(5).value_or(1), property.number(6).value_or(1)};
        } else if (key == "InheritType") {
            model.inheritance = value == 0 || value == 2 ? Inheritance(static_cast<int>(value)) : Inheritance::plain;
        } else if (key == "Visibility") {
            model.is_visible = value != 0;
        } else if (key == "Show") {
            model.is_shown = value != 0;
        } else if (key == "Visibility Inheritance") {
            model.inherits_visibility = value != 0;
        }
    }
}

std::string_view name_of(const FbxRecord& model) {
    constexpr std::string_view prefix = "Model::";
    const std::string_view name = model.text(1);
    if (const std::size_t end = name.find('\0'); end != std::string_view::npos) return name.substr(0, end);
    return name.substr(name.starts_with(prefix) ? prefix.size() : 0);
}

}  // namespace

FbxModels fbx_models(const FbxRecord& file) {
    FbxModel stock{.inheritance = Inheritance::along_own_axes};
    for (const FbxRecord& type : file.child("Definitions").children)
        if (type.text(0) == "Model") read_properties(type.child("PropertyTemplate"), stock);
    FbxModels models{{0, {}}};
    for (const auto& [id, object] : objects_of(file)) {
        if (object->name != "Model") continue;
        FbxModel& model = models[id] = stock;
        model.name = name_of(*object);
        read_properties(*object, model);
    }
    for (const Link& link : links_of(file))
        if (link.from != 0 && models.contains(link.from) && models.contains(link.to))
            models[link.to].children.push_back(link.from);
    return models;
}

std::optional<std::string> with_instances_parted(FbxRecord file) {
    const std::map<Id, const FbxRecord*> objects = objects_of(file);
    const auto is = [&](Id id, std::string_view name, std::string_view kind = "") {
        const auto object = objects.find(id);
        return object != objects.end() && object->second->name == name &&
               (kind.empty() || object->second->text(2) == kind);
    };
    const std::vector<Link> links = links_of(file);
    std::map<Id, std::vector<Id>> materials;
    std::map<Id, std::vector<std::size_t>> skins;
    for (const Link& link : links) {
        if (is(link.from, "Material")) materials[link.to].push_back(link.from);
        if (is(link.from, "Deformer", "Skin")) skins[link.to].push_back(link.place);
    }

    std::deque<std::string> texts;
    const auto with_id = [&](const FbxRecord& record, std::size_t field, Id id) {
        FbxRecord copy = record;
        copy.values = texts.emplace_back(record.values_with_id(field, id));
        copy.fields.clear();
        return copy;
    };
    std::vector<FbxRecord> connections = file.child("Connections").children;
    std::vector<FbxRecord> copies;
    std::map<Id, std::map<std::vector<Id>, Id>> variants;
    Id spare = 0;
    for (const Link& link : links) {
        if (!is(link.from, "Geometry", "Mesh") || !is(link.to, "Model")) continue;
        auto& known = variants[link.from];
        const auto [variant, is_new] = known.try_emplace(materials[link.to], link.from);
        if (is_new && known.size() > 1) {
            for (++spare; objects.contains(spare);) ++spare;
            variant->second = spare;
            copies.push_back(with_id(*objects.at(link.from), 0, spare));
            for (const std::size_t place : skins[link.from])
                connections.push_back(with_id(connections[place], 2, spare));
        }
        if (variant->second != link.from)
            connections[link.place] = with_id(connections[link.place], 1, variant->second);
    }
    if (copies.empty()) return std::nullopt;
    std::ranges::find(file.children, "Objects", &FbxRecord::name)->children.append_range(copies);
    std::ranges::find(file.children, "Connections", &FbxRecord::name)->children = std::move(connections);
    return write_fbx_records(file);
}

}  // namespace meshsmith::import
