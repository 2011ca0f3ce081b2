#include "mesh/formats/gltf/draft.hpp"

#include "mesh/formats/gltf/container.hpp"
#include "meshsmith/version.hpp"

namespace meshsmith::gltf {
namespace {

template <typename Stored>
std::size_t add_indices_as(Draft& draft, const std::vector<Triangle>& triangles, Component component) {
    std::vector<Stored> indices;
    for (const Triangle& triangle : triangles)
        for (const Index vertex : triangle) indices.push_back(static_cast<Stored>(vertex));
    return add_accessor(draft, indices, "SCALAR", component, Target::indices);
}

}  // namespace

Draft empty_draft() {
    return {.json = Json::object({{"asset", Json::object({{"version", "2.0"}, {"generator", generator()}})},
                                  {"scene", 0},
                                  {"scenes", Json::array({Json::object()})}})};
}

std::size_t add_view(Draft& draft, ByteView bytes, Target target) {
    Json view = Json::object({{"buffer", 0}, {"byteOffset", draft.binary.size()}, {"byteLength", bytes.size()}});
    if (target != Target::none) view["target"] = static_cast<int>(target);
    append(draft.binary, bytes);
    draft.binary.resize((draft.binary.size() + 3) / 4 * 4);
    return append(draft.json["bufferViews"], std::move(view));
}

std::size_t add_indices(Draft& draft, const std::vector<Triangle>& triangles, std::size_t vertices) {
    // glTF reserves index 65535 of a 16-bit list.
    return vertices <= 65535 ? add_indices_as<std::uint16_t>(draft, triangles, Component::u16)
                             : add_indices_as<std::uint32_t>(draft, triangles, Component::u32);
}

std::size_t add_positions(Draft& draft, const std::vector<Vec3>& positions) {
    const Box bounds = bounds_of(positions);
    const std::size_t accessor = add_accessor(draft, positions, "VEC3", Component::f32, Target::vertices);
    draft.json["accessors"].at(accessor)["min"] = DVec3(bounds.low);
    draft.json["accessors"].at(accessor)["max"] = DVec3(bounds.high);
    return accessor;
}

std::size_t add_scene_node(Draft& draft, Json node) {
    const std::size_t index = append(draft.json["nodes"], std::move(node));
    draft.json["scenes"].at(0)["nodes"].push_back(index);
    return index;
}

Bytes finished(Draft& draft) {
    draft.json["buffers"].push_back(Json::object({{"byteLength", draft.binary.size()}}));
    return join_glb(draft.json.compact(), draft.binary);
}

}  // namespace meshsmith::gltf
