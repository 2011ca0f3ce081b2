#include "mesh/formats/gltf/writer.hpp"

#include "mesh/formats/gltf/draft.hpp"
#include "mesh/formats/gltf/materials.hpp"
#include "mesh/formats/gltf/skin_writer.hpp"

namespace meshsmith::gltf {
namespace {

std::size_t add_region_positions(Draft& draft, std::vector<Vec3> positions, const DVec3& center) {
    for (Vec3& position : positions) position = gltf_from_region(DVec3(position) + center);
    return add_positions(draft, positions);
}

Json add_primitive(Draft& draft, const Surface& surface, const Model& model, std::span<const Index> joint_places) {
    std::vector<Vec3> normals = surface.normals;
    for (Vec3& normal : normals) normal = gltf_from_region(normal);
    std::vector<Vec2> uvs = surface.uvs;
    if (is_textured(model.materials[surface.material])) uvs.resize(surface.positions.size(), Vec2(0));

    Json attributes;
    attributes["POSITION"] = add_region_positions(draft, surface.positions, model.box.center);
    attributes["NORMAL"] = add_accessor(draft, normals, "VEC3", Component::f32, Target::vertices);
    if (!uvs.empty()) attributes["TEXCOORD_0"] = add_accessor(draft, uvs, "VEC2", Component::f32, Target::vertices);
    if (model.skin) add_influences(draft, surface, joint_places, attributes);
    const std::size_t indices = add_indices(draft, surface.triangles, surface.positions.size());
    return Json::object({{"attributes", attributes}, {"indices", indices}, {"material", surface.material}});
}

}  // namespace

Bytes write_glb(const Model& model) {
    Draft draft = empty_draft();
    add_scene_node(draft, model.skin ? Json::object({{"mesh", 0}, {"skin", 0}}) : Json::object({{"mesh", 0}}));
    const std::vector<Index> joint_places = model.skin ? add_skin(draft, model) : std::vector<Index>();
    Json primitives;
    for (const Surface* surface : authored_surfaces(model, 0))
        primitives.push_back(add_primitive(draft, *surface, model, joint_places));
    draft.json["meshes"].push_back(Json::object({{"primitives", primitives}}));
    add_materials(draft, model);
    return finished(draft);
}

Bytes write_glb(std::span<const BareShape> shapes, const DVec3& origin, const Json& extras) {
    Draft draft = empty_draft();
    draft.json["extras"] = extras;
    for (const BareShape& shape : shapes) {
        Json primitive;
        primitive["attributes"]["POSITION"] = add_region_positions(draft, shape.positions, DVec3(0));
        primitive["indices"] = add_indices(draft, shape.triangles, shape.positions.size());
        const std::size_t mesh = append(draft.json["meshes"], Json::object({{"primitives", Json::array({primitive})}}));
        Json node = Json::object({{"name", shape.name}, {"mesh", mesh}});
        if (origin != DVec3(0)) node["translation"] = gltf_from_region(origin);
        add_scene_node(draft, std::move(node));
    }
    return finished(draft);
}

}  // namespace meshsmith::gltf
