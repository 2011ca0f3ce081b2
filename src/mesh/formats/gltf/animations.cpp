#include <map>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/sections.hpp"

namespace meshsmith::gltf {
namespace {

std::uint64_t index_or_none(JsonView value) {
    return value.whole_number().value_or(no_index);
}

std::array<std::uint64_t, 3> views_of(JsonView accessor) {
    return {index_or_none(accessor["bufferView"]), index_or_none(accessor["sparse"]["indices"]["bufferView"]),
            index_or_none(accessor["sparse"]["values"]["bufferView"])};
}

/// Whether a sampler's values differ from one another. Exporters write keys for nodes that never move.
bool values_change(const Accessor& output, bool has_tangents) {
    constexpr std::size_t most_keys_read = 64;
    const std::size_t per_key = has_tangents ? 3 : 1;
    const std::size_t keys = output.readable && output.width <= 4 ? output.count / per_key : 0;
    std::vector<Index> elements;
    for (std::size_t key = 0; key < keys; key += keys / most_keys_read + 1)
        elements.push_back(static_cast<Index>(key * per_key + per_key / 2));
    if (elements.size() < 2) return false;
    const std::vector<Vec4> values = read_vectors<Vec4>(output, elements);
    return std::ranges::any_of(values, [&](const Vec4& value) {
        // A quaternion and its negative are the same rotation.
        const float change = std::min(glm::distance(value, values[0]), glm::distance(-value, values[0]));
        return change > 1e-3F * glm::length(values[0]);
    });
}

}  // namespace

void mark_animated_nodes(JsonView root, Document& document) {
    std::map<std::uint64_t, bool> changes;
    for (const JsonView& animation : root["animations"].items()) {
        const std::vector<JsonView> samplers = animation["samplers"].items();
        for (const JsonView& channel : animation["channels"].items()) {
            const std::uint64_t node = index_or_none(channel["target"]["node"]);
            const std::uint64_t sampler = index_or_none(channel["sampler"]);
            if (node >= document.nodes.size() || sampler >= samplers.size()) continue;
            const std::uint64_t output = index_or_none(samplers[sampler]["output"]);
            if (output >= document.accessors.size()) continue;
            if (!changes.contains(output))
                changes[output] = values_change(document.accessors[output],
                                                samplers[sampler]["interpolation"].text() == "CUBICSPLINE");
            const auto path = channel["target"]["path"].text();
            document.nodes[node].turns |= changes[output] && path == "rotation";
            document.nodes[node].slides |= changes[output] && (path == "translation" || path == "scale");
        }
    }
}

AnimationData find_animation_data(JsonView root) {
    AnimationData data;
    for (const JsonView& animation : root["animations"].items())
        for (const JsonView& sampler : animation["samplers"].items())
            data.accessors.insert({index_or_none(sampler["input"]), index_or_none(sampler["output"])});
    if (data.accessors.empty()) return data;

    for (const JsonView& mesh : root["meshes"].items()) {
        for (const JsonView& primitive : mesh["primitives"].items()) {
            data.accessors.erase(index_or_none(primitive["indices"]));
            for (const auto& [name, accessor] : primitive["attributes"].members())
                data.accessors.erase(index_or_none(accessor));
        }
    }
    for (const JsonView& skin : root["skins"].items()) data.accessors.erase(index_or_none(skin["inverseBindMatrices"]));

    std::set<std::uint64_t> needed;
    for (std::uint64_t index = 0; const JsonView& accessor : root["accessors"].items())
        (data.accessors.contains(index++) ? data.views : needed).insert_range(views_of(accessor));
    for (const JsonView& image : root["images"].items()) needed.insert(index_or_none(image["bufferView"]));
    std::erase_if(data.views, [&](std::uint64_t view) { return needed.contains(view); });
    return data;
}

void report_animation_flaws(JsonView root, AnimationData data, Findings& warnings) {
    const std::vector<JsonView> accessors = root["accessors"].items();
    const std::vector<JsonView> views = root["bufferViews"].items();
    const std::size_t nodes = root["nodes"].items().size();
    const auto read_sampler = [&](const Fields& sampler) {
        for (const std::string_view key : {"input", "output"}) {
            const Index accessor = sampler.require({key}) ? sampler.index(key, accessors.size()) : no_index;
            const std::uint64_t view = accessor == no_index ? no_index : views_of(accessors[accessor]).front();
            if (view < views.size() && views[view]["byteStride"].exists())
                sampler.refuse_value(key, "in a buffer view without a stride");
        }
        return true;
    };
    (void)Fields(root, "", "", data.faults).read_each("animations", [&](const Fields& animation) {
        const std::size_t samplers = animation.read_each("samplers", read_sampler).size();
        return animation
            .read_each("channels",
                       [&](const Fields& channel) {
                           channel.require({"sampler", "target"});
                           channel.object("target").index("node", nodes);
                           return channel.index("sampler", samplers);
                       })
            .size();
    });
    if (data.faults.empty()) return;
    report(warnings, {.code = Code::animation_flawed,
                      .message = concat("An animation is not valid glTF, so some clients may not play it. ",
                                        data.faults.front().message),
                      .where = data.faults.front().where,
                      .remedy = "A viewer plays none, so this matters only to glTF clients. Export it again."});
}

}  // namespace meshsmith::gltf
