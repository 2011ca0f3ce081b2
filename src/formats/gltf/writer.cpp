#include "formats/gltf/writer.hpp"

#include "formats/gltf/draft.hpp"
#include "formats/gltf/materials.hpp"

namespace meshsmith::gltf {
namespace {

std::size_t add_region_positions(Draft& draft, std::vector<Vec3> positions, const DVec3& center) {
    for (Vec3& position : positions) position = gltf_from_region(DVec3(position) + center);
    return add_positions(draft, positions);
}

Json add_primitive(Draft& draft, const Surface& surface, const DVec3& center) {
    std::vector<Vec3> normals = surface.normals;
    for (Vec3& normal : normals) normal = gltf_from_region(normal);

    Json attributes;
    attributes["POSITION"] = add_region_positions(draft, surface.positions, center);
    attributes["NORMAL"] = add_accessor(draft, normals, "VEC3", Component::f32, Target::vertices);
    if (!surface.uvs.empty())
        attributes["TEXCOORD_0"] = add_accessor(draft, surface.uvs, "VEC2", Component::f32, Target::vertices);
    const std::size_t indices = add_indices(draft, surface.triangles, surface.positions.size());
    return Json::object({{"attributes", attributes}, {"indices", indices}, {"material", surface.material}});
}

}  // namespace

Bytes write_glb(const Model& model) {
    Draft draft = empty_draft();
    add_scene_node(draft, Json::object({{"mesh", 0}}));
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
        primitive["attributes"]["POSITION"] = add_region_positions(draft, shape.positions, DVec3(0));
        primitive["indices"] = add_indices(draft, shape.triangles, shape.positions.size());
        const std::size_t mesh = draft.json["meshes"].push(Json::object({{"primitives", Json::array({primitive})}}));
        Json node = Json::object({{"name", shape.name}, {"mesh", mesh}});
        if (origin != DVec3(0)) node["translation"] = Json::vector(gltf_from_region(origin));
        add_scene_node(draft, std::move(node));
    }
    return finished(draft);
}

}  // namespace meshsmith::gltf
