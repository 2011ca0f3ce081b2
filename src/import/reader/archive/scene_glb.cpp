#include "import/reader/archive/scene_glb.hpp"

#include "mesh/formats/gltf/draft.hpp"
#include "mesh/formats/gltf/materials.hpp"

namespace meshsmith::archive {
namespace {

using gltf::Component;
using gltf::Draft;
using gltf::Target;

std::vector<Vec3> in_gltf_axes(std::vector<Vec3> vectors) {
    for (Vec3& vector : vectors) vector = gltf_from_region(vector);
    return vectors;
}

Json add_triangles(Draft& draft, const std::vector<Vec3>& positions, const std::vector<Triangle>& triangles) {
    Json primitive;
    primitive["attributes"]["POSITION"] = add_positions(draft, in_gltf_axes(positions));
    primitive["indices"] = add_indices(draft, triangles, positions.size());
    return primitive;
}

Json add_surface(Draft& draft, Index material, const Surface& surface) {
    Json primitive = add_triangles(draft, surface.positions, surface.triangles);
    primitive["attributes"]["NORMAL"] =
        add_accessor(draft, in_gltf_axes(surface.normals), "VEC3", Component::f32, Target::vertices);
    if (!surface.uvs.empty())
        primitive["attributes"]["TEXCOORD_0"] =
            add_accessor(draft, surface.uvs, "VEC2", Component::f32, Target::vertices);
    primitive["material"] = material;
    return primitive;
}

void add_node(Draft& draft, const std::string& name, const Json& primitives) {
    const std::size_t mesh = append(draft.json["meshes"], Json::object({{"primitives", primitives}}));
    add_scene_node(draft, Json::object({{"name", name}, {"mesh", mesh}}));
}

}  // namespace

Bytes scene_glb(std::span<const DrawnObject> objects, std::span<const gltf::BareShape> proxies,
                std::span<const Material> materials, std::span<const Image> images) {
    Draft draft = gltf::empty_draft();
    for (const DrawnObject& object : objects) {
        Json primitives;
        for (const auto& [material, surface] : object.surfaces)
            primitives.push_back(add_surface(draft, material, surface));
        add_node(draft, object.name, primitives);
    }
    for (const gltf::BareShape& proxy : proxies)
        add_node(draft, proxy.name, Json::array({add_triangles(draft, proxy.positions, proxy.triangles)}));

    std::vector<std::string> extensions;
    for (const Material& material : materials)
        draft.json["materials"].push_back(gltf::material_json(material, extensions));
    Json::array_t files;
    for (const Image& image : images)
        files.push_back(Json::object({{"bufferView", add_view(draft, image.file)}, {"mimeType", "image/png"}}));
    gltf::add_textures(draft.json, std::move(files), extensions);
    return finished(draft);
}

}  // namespace meshsmith::archive
