#include <map>
#include <ranges>
#include <set>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "import/reader/archive/scene.hpp"
#include "mesh/formats/gltf/draft.hpp"
#include "mesh/formats/gltf/materials.hpp"
#include "mesh/formats/gltf/names.hpp"
#include "mesh/formats/gltf/skin_writer.hpp"
#include "mesh/parts/stated_names.hpp"

namespace meshsmith::archive {
namespace {

using gltf::Component;
using gltf::Target;

std::vector<Vec3> in_gltf_axes(std::vector<Vec3> vectors) {
    for (Vec3& vector : vectors) vector = gltf_from_region(vector);
    return vectors;
}

/// The suffix that names this kind of proxy, or nothing if the rules have none.
std::optional<std::string> suffix_for(ProxyKind kind, const NamingRules& rules) {
    for (const std::string& suffix : rules.proxy_suffixes)
        if (gltf::proxy_kind("Prim" + suffix, rules) == kind) return suffix;
    return std::nullopt;
}

bool is_skinned(std::span<const Surface> faces) {
    return std::ranges::any_of(faces, [](const Surface& face) { return !face.influences.empty(); });
}

void set_transform(Json& node, const Pose& pose) {
    const DVec3 axis = gltf_from_region(DVec3(pose.rotation.x, pose.rotation.y, pose.rotation.z));
    if (pose.position != DVec3(0)) node["translation"] = gltf_from_region(pose.position);
    if (axis != DVec3(0)) node["rotation"] = glm::dvec4(axis, pose.rotation.w);
    if (pose.scale != DVec3(1)) node["scale"] = gltf_from_region(pose.scale);
}

class SceneWriter {
public:
    SceneWriter(const Scene& scene, const NamingRules& naming)
        : scene_(scene), naming_(naming), provenance_(scene.provenance) {}

    Bytes write() {
        if (scene_.skin) add_skin();
        for (const SceneLinkset& linkset : scene_.linksets) {
            const std::size_t root = provenance_.prims.size();
            Json prims;
            for (const ScenePrim& prim : linkset) prims.push_back(add_prim(prim));
            const std::string name = concat(provenance_.prims[root].node, parts::linkset_suffix);
            add_scene_node(draft_, Json::object({{"name", name}, {"children", prims}}));
        }
        add_materials();
        draft_.json["extras"] = extras_of(provenance_);
        return finished(draft_);
    }

private:
    void add_skin() {
        Model model{.groups = {LodGroup{}}, .skin = scene_.skin};
        for (const ScenePrim& prim : scene_.linksets | std::views::join)
            if (is_skinned(prim.faces)) model.groups.front().levels.front().append_range(prim.faces);
        joint_places_ = gltf::add_skin(draft_, model);
    }

    /// A name that no other node has in any letter case, and that is not taken for a level of detail's or a proxy's.
    std::string node_name(const std::string& given) {
        const bool is_marked = gltf::proxy_kind(given, naming_) || gltf::parse_lod_name(given, naming_).number;
        const std::string stem = given.empty() ? "Object" : is_marked ? concat("(", given, ")") : given;
        std::string name = stem;
        std::size_t& copies = copies_[lower_case(stem)];
        while (!names_.insert(lower_case(name)).second) name = concat(stem, " ", ++copies + 1);
        return name;
    }

    Json primitive_of(const Surface& surface) {
        Json attributes;
        attributes["POSITION"] = add_positions(draft_, in_gltf_axes(surface.positions));
        if (!surface.normals.empty())
            attributes["NORMAL"] =
                add_accessor(draft_, in_gltf_axes(surface.normals), "VEC3", Component::f32, Target::vertices);
        if (!surface.uvs.empty())
            attributes["TEXCOORD_0"] = add_accessor(draft_, surface.uvs, "VEC2", Component::f32, Target::vertices);
        if (!surface.influences.empty()) add_influences(draft_, surface, joint_places_, attributes);
        Json primitive = Json::object({{"attributes", attributes},
                                       {"indices", add_indices(draft_, surface.triangles, surface.positions.size())}});
        if (surface.material != no_index) primitive["material"] = surface.material;
        return primitive;
    }

    /// The index of a mesh of these surfaces, which equal prims share.
    std::size_t mesh_of(std::span<const Surface> surfaces) {
        std::string key;
        for (const Surface& surface : surfaces)
            key += concat(surface.material, sha256(bytes_of(surface.positions)), sha256(bytes_of(surface.normals)),
                          sha256(bytes_of(surface.uvs)), sha256(bytes_of(surface.triangles)));
        if (const auto known = meshes_.find(key); known != meshes_.end() && !is_skinned(surfaces)) return known->second;
        Json primitives;
        for (const Surface& surface : surfaces)
            if (!surface.triangles.empty()) primitives.push_back(primitive_of(surface));
        return meshes_[key] = append(draft_.json["meshes"], Json::object({{"primitives", primitives}}));
    }

    /// Adds the nodes that say how a prim collides, and returns their indices.
    Json add_collision(const ScenePrim& prim, const std::string& name) {
        Json nodes;
        const auto add = [&](Json node) { nodes.push_back(append(draft_.json["nodes"], std::move(node))); };
        if (!prim.collides) add(Json::object({{"name", concat(name, parts::no_collision_suffix)}}));
        for (const Proxy& proxy : prim.proxies) {
            const Surface shape{
                .material = no_index, .positions = proxy.mesh.positions, .triangles = proxy.mesh.triangles};
            if (const auto suffix = suffix_for(proxy.kind, naming_))
                add(Json::object({{"name", name + *suffix}, {"mesh", mesh_of({&shape, 1})}}));
        }
        return nodes;
    }

    std::size_t add_prim(const ScenePrim& prim) {
        const std::string name = node_name(prim.name);
        provenance_.prims.push_back({.node = name, .name = prim.name, .object = prim.object});
        Json node = Json::object({{"name", name}, {"mesh", mesh_of(prim.faces)}});
        if (is_skinned(prim.faces)) {
            node["skin"] = 0;
        } else {
            set_transform(node, prim.pose);
        }
        if (Json children = add_collision(prim, name); !children.empty()) node["children"] = std::move(children);
        return append(draft_.json["nodes"], std::move(node));
    }

    void add_materials() {
        std::vector<std::string> extensions;
        for (const Material& material : scene_.materials)
            draft_.json["materials"].push_back(gltf::material_json(material, extensions));
        Json::array_t files;
        for (const Image& image : scene_.images)
            files.push_back(Json::object({{"bufferView", add_view(draft_, image.file)}, {"mimeType", "image/png"}}));
        gltf::add_textures(draft_.json, std::move(files), extensions);
    }

    const Scene& scene_;
    const NamingRules& naming_;
    opensim::Provenance provenance_;
    gltf::Draft draft_ = gltf::empty_draft();
    std::vector<Index> joint_places_;
    std::set<std::string> names_;                ///< Those of the prims' nodes, in lower case.
    std::map<std::string, std::size_t> copies_;  ///< How many numbered copies of each name have been tried.
    std::map<std::string, std::size_t> meshes_;  ///< By the hashes of their surfaces.
};

}  // namespace

Bytes scene_glb(const Scene& scene, const NamingRules& naming) {
    return SceneWriter(scene, naming).write();
}

}  // namespace meshsmith::archive
