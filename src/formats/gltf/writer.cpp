#include "formats/gltf/writer.hpp"

#include "core/bytes.hpp"
#include "core/json.hpp"
#include "formats/gltf/accessor.hpp"
#include "formats/gltf/container.hpp"
#include "formats/gltf/materials.hpp"
#include "meshsmith/version.hpp"

namespace meshsmith::gltf {
namespace {

enum class Target { vertices = 34962, indices = 34963 };

struct Draft {
    Json json;
    Bytes binary;
};

std::size_t add_view(Draft& draft, ByteView bytes) {
    const std::size_t view = draft.json["bufferViews"].push(
        Json::object({{"buffer", 0}, {"byteOffset", draft.binary.size()}, {"byteLength", bytes.size()}}));
    append(draft.binary, bytes);
    draft.binary.resize((draft.binary.size() + 3) / 4 * 4);
    return view;
}

template <typename Element>
std::size_t add_accessor(Draft& draft, const std::vector<Element>& elements, std::string_view type, Component component,
                         Target target) {
    const std::size_t view = add_view(draft, bytes_of(elements));
    draft.json["bufferViews"].at(view)["target"] = static_cast<int>(target);
    return draft.json["accessors"].push(Json::object({{"bufferView", view},
                                                      {"componentType", static_cast<int>(component)},
                                                      {"count", elements.size()},
                                                      {"type", type}}));
}

std::size_t add_positions(Draft& draft, std::vector<Vec3> positions, const DVec3& center) {
    Box bounds;
    for (Vec3& position : positions) {
        position = gltf_from_region(DVec3(position) + center);
        bounds.add(position);
    }
    const std::size_t accessor = add_accessor(draft, positions, "VEC3", Component::f32, Target::vertices);
    draft.json["accessors"].at(accessor)["min"] = Json::vector(DVec3(bounds.low));
    draft.json["accessors"].at(accessor)["max"] = Json::vector(DVec3(bounds.high));
    return accessor;
}

template <typename Stored>
std::size_t add_indices_as(Draft& draft, const std::vector<Triangle>& triangles, Component component) {
    std::vector<Stored> indices;
    for (const Triangle& triangle : triangles)
        for (const Index vertex : triangle) indices.push_back(static_cast<Stored>(vertex));
    return add_accessor(draft, indices, "SCALAR", component, Target::indices);
}

std::size_t add_indices(Draft& draft, const std::vector<Triangle>& triangles, std::size_t vertices) {
    // glTF reserves index 65535 of a 16-bit list.
    return vertices <= 65535 ? add_indices_as<std::uint16_t>(draft, triangles, Component::u16)
                             : add_indices_as<std::uint32_t>(draft, triangles, Component::u32);
}

Draft empty_draft() {
    return {.json = Json::object({{"asset", Json::object({{"version", "2.0"}, {"generator", generator()}})},
                                  {"scene", 0},
                                  {"scenes", Json::array({Json::object()})}})};
}

void add_node(Draft& draft, Json node) {
    const std::size_t index = draft.json["nodes"].push(std::move(node));
    draft.json["scenes"].at(0)["nodes"].push(index);
}

Bytes finished(Draft& draft) {
    draft.json["buffers"].push(Json::object({{"byteLength", draft.binary.size()}}));
    return join_glb(draft.json.compact(), draft.binary);
}

Json add_primitive(Draft& draft, const Surface& surface, const DVec3& center) {
    std::vector<Vec3> normals = surface.normals;
    for (Vec3& normal : normals) normal = gltf_from_region(normal);

    Json attributes;
    attributes["POSITION"] = add_positions(draft, surface.positions, center);
    attributes["NORMAL"] = add_accessor(draft, normals, "VEC3", Component::f32, Target::vertices);
    if (!surface.uvs.empty())
        attributes["TEXCOORD_0"] = add_accessor(draft, surface.uvs, "VEC2", Component::f32, Target::vertices);
    const std::size_t indices = add_indices(draft, surface.triangles, surface.positions.size());
    return Json::object({{"attributes", attributes}, {"indices", indices}, {"material", surface.material}});
}

}  // namespace

Bytes write_glb(const Model& model) {
    Draft draft = empty_draft();
    add_node(draft, Json::object({{"mesh", 0}}));
    Json primitives;
    for (const Surface* surface : authored_surfaces(model, 0))
        primitives.push(add_primitive(draft, *surface, model.box.center));
    draft.json["meshes"].push(Json::object({{"primitives", primitives}}));

    std::vector<std::string> extensions;
    for (const Material& material : model.materials) {
        Json json = material_json(material, extensions);
        // The face's number also keeps blank materials unequal, so that they are not merged on the way back.
        if (!material.sources.empty()) json["extras"]["face"] = material.sources.front();
        draft.json["materials"].push(std::move(json));
    }
    Json::Array images;
    for (const Image& image : model.images)
        images.push_back(Json::object({{"bufferView", add_view(draft, image.file)}, {"mimeType", "image/png"}}));
    add_textures(draft.json, std::move(images), extensions);
    return finished(draft);
}

Bytes write_glb(std::span<const BareShape> shapes, const DVec3& origin, const Json& extras) {
    Draft draft = empty_draft();
    draft.json["extras"] = extras;
    for (const BareShape& shape : shapes) {
        Json primitive;
        primitive["attributes"]["POSITION"] = add_positions(draft, shape.positions, DVec3(0));
        primitive["indices"] = add_indices(draft, shape.triangles, shape.positions.size());
        const std::size_t mesh = draft.json["meshes"].push(Json::object({{"primitives", Json::array({primitive})}}));
        Json node = Json::object({{"name", shape.name}, {"mesh", mesh}});
        if (origin != DVec3(0)) node["translation"] = Json::vector(gltf_from_region(origin));
        add_node(draft, std::move(node));
    }
    return finished(draft);
}

}  // namespace meshsmith::gltf
