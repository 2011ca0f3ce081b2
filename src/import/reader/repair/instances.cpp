#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

struct Property {
    std::string_view attribute;
    std::string_view key;
    std::size_t width;
};

constexpr std::array<Property, 3> properties{
    {{"TRANSLATION", "translation", 3}, {"ROTATION", "rotation", 4}, {"SCALE", "scale", 3}}};

/// Nothing unless every attribute can be read, and they agree.
std::optional<std::size_t> count_instances(JsonView attributes, Accessors accessors) {
    std::optional<std::size_t> count;
    for (const auto& [name, value] : attributes.members()) {
        const auto index = index_in(value, accessors.size());
        if (!index || !accessors[*index].readable) return std::nullopt;
        const gltf::Accessor& accessor = accessors[*index];
        const auto* property = std::ranges::find(properties, name, &Property::attribute);
        if (property != properties.end() && property->width != accessor.width) return std::nullopt;
        if (accessor.count == 0 || count.value_or(accessor.count) != accessor.count) return std::nullopt;
        count = accessor.count;
    }
    return count;
}

Json::array_t instance_nodes(JsonView node, JsonView attributes, Accessors accessors, std::size_t count) {
    Json common = Json::object();
    // The name goes too, since it can mark a level of detail or a proxy, and children do not inherit that.
    for (const std::string_view key : {"name", "mesh", "skin", "weights"})
        if (node[key].exists()) common[key] = node[key].copy();
    Json::array_t instances(count, common);
    for (const Property& property : properties) {
        const auto index = index_in(attributes[property.attribute], accessors.size());
        if (!index) continue;
        const std::vector<Vec4> values = read_all(accessors[*index]).value_or(std::vector<Vec4>());
        for (std::size_t i = 0; i < values.size(); ++i) {
            // A quantised rotation is not of unit length, as a node's must be.
            const Vec4 rotation = values[i] == Vec4(0) ? Vec4(0, 0, 0, 1) : glm::normalize(values[i]);
            instances[i][property.key] = property.width == 4 ? Json(rotation) : Json(Vec3(values[i]));
        }
    }
    return instances;
}

/// An animation of morph weights must name the nodes that now have the mesh.
StepResult retarget_weights(Asset& asset, const std::map<std::size_t, std::vector<std::size_t>>& instances,
                            const Policy& policy) {
    const std::vector<JsonView> animations = asset.root()["animations"].items();
    std::size_t added = 0;
    for (std::size_t i = 0; i < animations.size(); ++i) {
        const std::vector<JsonView> channels = animations[i]["channels"].items();
        for (std::size_t k = 0; k < channels.size(); ++k) {
            const auto found = instances.find(channels[k]["target"]["node"].whole_number().value_or(no_index));
            if (found == instances.end() || channels[k]["target"]["path"].text() != "weights") continue;
            added += found->second.size();
            if (added > policy.max_list_length)
                return refused({.code = Code::json_too_large,
                                .message = "With a node for each GPU instance, the animations have too many channels.",
                                .where = place_of(animations[i], "animations", i),
                                .limit = figure(policy.max_list_length),
                                .remedy = "Export without animations of shape keys."});
            Json& edited = asset.json["animations"].at(i)["channels"];
            for (const std::size_t node : found->second) {
                const std::size_t channel = node == found->second.front() ? k : append(edited, channels[k].copy());
                edited.at(channel)["target"]["node"] = node;
            }
        }
    }
    return {};
}

}  // namespace

StepResult expand_instances(Asset& asset, Accessors accessors, const Policy& policy) {
    const std::vector<JsonView> nodes = asset.root()["nodes"].items();
    std::map<std::size_t, std::vector<std::size_t>> instances;
    std::uint64_t total = nodes.size();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const JsonView attributes = nodes[i]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        if (attributes.members().empty() || !nodes[i]["mesh"].exists()) continue;
        const std::string where = place_of(nodes[i], "nodes", i);
        const auto count = count_instances(attributes, accessors);
        if (!count || (nodes[i]["children"].exists() && !nodes[i]["children"].is_array()))
            return refused({.code = Code::invalid_accessor,
                            .message = "This node's GPU instances cannot be read, or differ in number.",
                            .where = where,
                            .remedy = "Export again with GPU instancing turned off."});
        total += *count;
        if (total > policy.max_nodes)
            return refused(
                {.code = Code::too_many_nodes,
                 .message = concat("With one for each GPU instance, the file has at least ", counted(total, "node"),
                                   "; the limit is ", grouped(policy.max_nodes), "."),
                 .where = where,
                 .found = figure(total),
                 .limit = figure(policy.max_nodes),
                 .remedy = "Use fewer instances, or join them into one mesh."});
        for (Json& instance : instance_nodes(nodes[i], attributes, accessors, *count))
            instances[i].push_back(append(asset.json["nodes"], std::move(instance)));
        Json& parent = asset.json["nodes"].at(i);
        for (const std::size_t child : instances[i]) parent["children"].push_back(child);
        for (const std::string_view key : {"mesh", "skin", "weights"}) parent.erase(key);
        note_change(asset, {.code = Code::instances_expanded,
                            .message = concat(counted(*count, "GPU instance"), " became a node each."),
                            .where = where,
                            .found = figure(*count)});
        for (const auto& [name, value] : attributes.members())
            if (!std::ranges::contains(properties, name, &Property::attribute))
                note_change(asset, {.code = Code::content_dropped,
                                    .message = concat("The instances' attribute ", in_quotes(name), " was left out."),
                                    .where = where});
    }
    if (instances.empty()) return {};
    StepResult outcome = retarget_weights(asset, instances, policy);
    refresh(asset);
    return outcome;
}

}  // namespace meshsmith::import::repairs
