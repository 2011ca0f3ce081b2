#include "mesh/formats/gltf/rescale.hpp"

#include <set>

#include "base/json_view.hpp"
#include "mesh/formats/gltf/container.hpp"

namespace meshsmith::gltf {

Bytes rescaled(ByteView glb, const DVec3& scale) {
    constexpr std::size_t deepest_allowed = 512;
    const Container container = split_glb(glb).value();
    const JsonDocument source = parse_json(container.json, deepest_allowed).value();
    const std::size_t scene = source.root["scene"].whole_number().value_or(0);

    std::set<std::uint64_t> roots;
    for (const JsonView& node : source.root["scenes"].items().at(scene)["nodes"].items())
        roots.insert(node.whole_number().value());
    for (const JsonView& node : source.root["nodes"].items())
        for (const JsonView& child : node["children"].items()) roots.erase(child.whole_number().value());

    // Another scene could list the old roots, which are now children.
    Json json = source.root.copy();
    const std::size_t top = append(json["nodes"], Json::object({{"scale", scale}, {"children", roots}}));
    json["scenes"] = Json::array({Json::object({{"nodes", Json::array({top})}})});
    json["scene"] = 0;
    return join_glb(json.compact(), container.binary);
}

}  // namespace meshsmith::gltf
