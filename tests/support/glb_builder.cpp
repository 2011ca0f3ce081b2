#include "support/glb_builder.hpp"

#include "base/json_view.hpp"
#include "mesh/formats/gltf/container.hpp"

namespace meshsmith::testing {

Json json(std::string_view text) {
    return parse_json(text, 1000).value().root.copy();
}

std::size_t GlbBuilder::add_view(ByteView bytes) {
    const std::size_t view =
        append(document["bufferViews"],
               Json::object({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}}));
    append(binary, bytes);
    binary.resize((binary.size() + 3) / 4 * 4);
    document["buffers"] = Json::array({Json::object({{"byteLength", binary.size()}})});
    return view;
}

std::size_t GlbBuilder::add_accessor(ByteView bytes, Json rest) {
    rest["bufferView"] = add_view(bytes);
    return append(document["accessors"], std::move(rest));
}

Json GlbBuilder::primitive(const Surface& surface, Json material) {
    const auto floats = [&](std::string_view type) {
        return Json::object({{"componentType", 5126}, {"type", type}, {"count", surface.positions.size()}});
    };
    Box bounds;
    for (const Vec3& position : surface.positions) bounds.add(position);
    Json positions = floats("VEC3");
    positions["min"] = DVec3(bounds.low);
    positions["max"] = DVec3(bounds.high);

    Json result;
    result["attributes"]["POSITION"] = add_accessor(bytes_of(surface.positions), positions);
    if (!surface.normals.empty())
        result["attributes"]["NORMAL"] = add_accessor(bytes_of(surface.normals), floats("VEC3"));
    if (!surface.uvs.empty()) result["attributes"]["TEXCOORD_0"] = add_accessor(bytes_of(surface.uvs), floats("VEC2"));
    if (!surface.triangles.empty())
        result["indices"] = add_accessor(
            bytes_of(surface.triangles),
            Json::object({{"componentType", 5125}, {"type", "SCALAR"}, {"count", surface.triangles.size() * 3}}));
    if (material.compact() != "null") result["material"] = std::move(material);
    return result;
}

std::size_t GlbBuilder::add_mesh(Json::array_t primitives, std::string_view name) {
    return append(document["meshes"], Json::object({{"name", name}, {"primitives", std::move(primitives)}}));
}

std::size_t GlbBuilder::add_material(std::string_view name, double red) {
    return append(document["materials"],
                  Json::object({{"name", name},
                                {"pbrMetallicRoughness",
                                 Json::object({{"baseColorFactor", Json::array({red, 0.5, 0.25, 1})}})}}));
}

std::size_t GlbBuilder::add_image(ByteView file, std::string_view name) {
    const std::size_t view = add_view(file);
    return append(document["images"], Json::object({{"name", name},
                                                    {"bufferView", view},
                                                    {"mimeType", file[0] == 0xff ? "image/jpeg" : "image/png"}}));
}

std::size_t GlbBuilder::add_node(Json node, bool in_scene) {
    const std::size_t index = append(document["nodes"], std::move(node));
    if (in_scene) document["scenes"].at(0)["nodes"].push_back(index);
    return index;
}

std::size_t GlbBuilder::add(const Surface& surface, std::string_view name, Json material, bool in_scene) {
    return add_node(Json::object({{"name", name}, {"mesh", add_mesh({primitive(surface, std::move(material))}, name)}}),
                    in_scene);
}

Bytes GlbBuilder::glb() const {
    return gltf::join_glb(document.compact(), binary);
}

Bytes glb_of(const Surface& surface) {
    GlbBuilder builder;
    builder.add(surface, "Thing");
    return builder.glb();
}

}  // namespace meshsmith::testing
