#pragma once

#include "base/bytes.hpp"
#include "import/fixtures.hpp"

namespace meshsmith::testing {

/// Of an accessor that has a view to itself, as an imported model's do.
template <typename Element>
std::vector<Element> elements(const Import& result, JsonView gltf, JsonView index) {
    const JsonView accessor = gltf["accessors"].items().at(index.whole_number().value());
    const JsonView view = gltf["bufferViews"].items().at(accessor["bufferView"].whole_number().value());
    const std::uint64_t start =
        28 + load<std::uint32_t>(&result.glb[12]) + view["byteOffset"].whole_number().value_or(0);
    std::vector<Element> found(accessor["count"].whole_number().value());
    for (std::size_t i = 0; i < found.size(); ++i)
        found[i] = load<Element>(&result.glb.at(start + i * sizeof(Element)));
    return found;
}

/// Of each node's first primitive.
inline std::vector<std::string> material_names_by_node(const Import& result) {
    const JsonDocument gltf = result.gltf();
    const auto item = [&](std::string_view list, JsonView index) {
        return gltf.root[list].items().at(index.whole_number().value());
    };
    std::vector<std::string> names;
    for (const JsonView& node : gltf.root["nodes"].items()) {
        const JsonView primitive = item("meshes", node["mesh"])["primitives"].items().at(0);
        names.emplace_back(item("materials", primitive["material"])["name"].text().value_or(""));
    }
    return names;
}

}  // namespace meshsmith::testing
