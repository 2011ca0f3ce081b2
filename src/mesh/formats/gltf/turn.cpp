#include "mesh/formats/gltf/turn.hpp"

#include <set>

#include <glm/gtc/quaternion.hpp>

#include "base/json.hpp"
#include "mesh/formats/gltf/container.hpp"

namespace meshsmith::gltf {
namespace {

glm::dquat rotation_by(double degrees) {
    return glm::angleAxis(glm::radians(degrees), DVec3(0, 1, 0));
}

/// A scene may list a node twice, or list one that has a parent, but neither can be given another parent.
std::vector<Index> roots_of_scene(const Document& document) {
    if (document.scene == no_index) return {};
    std::set<Index> roots(std::from_range, document.scenes[document.scene]);
    for (const Node& node : document.nodes)
        for (const Index child : node.children) roots.erase(child);
    return {roots.begin(), roots.end()};
}

}  // namespace

void turn_scene(Document& document, double degrees) {
    std::vector<Index> roots = roots_of_scene(document);
    if (roots.empty()) return;
    document.scenes[document.scene] = {static_cast<Index>(document.nodes.size())};
    document.nodes.push_back({.transform = glm::mat4_cast(rotation_by(degrees)), .children = std::move(roots)});
}

Bytes turned_glb(ByteView file, const Document& turned) {
    const Container container = split_glb(file).value();
    Json json = parse_json(container.json, std::numeric_limits<std::uint16_t>::max()).value().root.copy();
    const Node& turn = turned.nodes.back();
    const std::size_t node = append(
        json["nodes"], Json::object({{"rotation", glm::quat_cast(turn.transform)}, {"children", turn.children}}));
    json["scenes"] = Json::array({Json::object({{"nodes", Json::array({node})}})});
    json["scene"] = 0;
    return join_glb(json.compact(), container.binary);
}

}  // namespace meshsmith::gltf
