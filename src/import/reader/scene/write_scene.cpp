#include "import/reader/scene/write_scene.hpp"

#include <map>
#include <set>

#include <glm/gtc/quaternion.hpp>

#include "base/text.hpp"
#include "import/reader/scene/levels.hpp"
#include "import/reader/scene/primitive.hpp"
#include "import/reader/scene/skins.hpp"

namespace meshsmith::import {
namespace {

/// A matrix as the translation, rotation and scale that a glTF node can have, after a rest that it cannot.
struct Split {
    DVec3 translation{0};
    glm::dquat rotation{1, 0, 0, 0};
    DVec3 scale{1};
    glm::dmat4 rest{1};  ///< Goes into the node's mesh and children.
};

/// What is left of rounding to floats.
constexpr double noise = 1e-5;

bool is_finite_matrix(const glm::dmat4& matrix) {
    return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int column) {
        return is_finite(matrix[column]) && largest(glm::abs(matrix[column])) < 1e30;
    });
}

/// By Gram-Schmidt.
Split split(const glm::dmat4& matrix) {
    const glm::dmat3 linear(matrix);
    Split parts{.translation = matrix[3], .rest = linear};
    if (!std::isnormal(glm::determinant(linear))) return parts;
    glm::dmat3 axes;
    axes[0] = glm::normalize(linear[0]) * (glm::determinant(linear) < 0 ? -1.0 : 1.0);
    axes[1] = glm::normalize(linear[1] - axes[0] * glm::dot(axes[0], linear[1]));
    axes[2] = glm::cross(axes[0], axes[1]);
    parts.rotation = glm::normalize(glm::quat_cast(axes));
    for (int i = 0; i < 3; ++i) {
        parts.scale[i] = glm::dot(axes[i], linear[i]);
        axes[i] *= parts.scale[i];
    }
    parts.rest = glm::inverse(axes) * linear;
    if (nearly_equal(glm::dmat4(1), parts.rest, noise)) parts.rest = glm::dmat4(1);
    return parts;
}

/// Blender writes metres into a file of centimetres by scaling each root by 100.
void absorb_unit_scale(Split& parts, double unit) {
    if (unit == 1 || largest(glm::abs(parts.scale * unit - 1.0)) > noise) return;
    parts.rest = glm::dmat4(glm::dmat3(1 / unit)) * parts.rest;
    parts.scale *= unit;
}

Json node_json(const std::string& name, const Split& parts) {
    Json json = Json::object();
    if (!name.empty()) json["name"] = name;
    const Vec4 rotation(parts.rotation.x, parts.rotation.y, parts.rotation.z, parts.rotation.w);
    if (parts.translation != DVec3(0)) json["translation"] = Vec3(parts.translation);
    if (glm::length(Vec3(rotation)) > 1e-7) json["rotation"] = rotation;
    if (largest(glm::abs(parts.scale - 1.0)) > 1e-6) json["scale"] = Vec3(parts.scale);
    return json;
}

struct Skin {
    std::vector<Index> joints;
    std::vector<glm::mat4> inverse_binds;
    std::vector<std::vector<std::uint16_t>> slots;  ///< By instance, then by its joint.
};

Skin skin_of(const Node& node, const std::vector<Split>& splits) {
    Skin skin;
    std::map<Index, std::uint16_t> slots;
    for (const MeshInstance& instance : node.instances) {
        skin.slots.emplace_back();
        for (const Joint& joint : instance.joints) {
            const auto [slot, is_new] = slots.try_emplace(joint.node, slots.size());
            skin.slots.back().push_back(slot->second);
            if (!is_new) continue;
            skin.joints.push_back(joint.node);
            skin.inverse_binds.emplace_back(splits[joint.node].rest * inverse_bind(instance, joint));
            skin.inverse_binds.back()[3][3] = 1;
        }
    }
    return skin;
}

/// Equal for nodes that can share a mesh.
Bytes mesh_key(const Node& node, const glm::dmat4& rest) {
    Bytes key;
    for (const MeshInstance& instance : node.instances) {
        append_little(key, reinterpret_cast<std::uintptr_t>(instance.mesh.get()));
        append(key, bytes_of(instance.materials));
        append_little(key, glm::mat4(rest * instance.to_node) + 0.0F);
        for (const Joint& joint : instance.joints) append_little(key, joint.node);
    }
    return key;
}

std::optional<std::size_t> add_mesh(gltf::Draft& draft, const Node& node, const glm::dmat4& rest, const Skin& skin,
                                    std::span<const AddedMaterial> materials, VertexFaults& faults) {
    Json::array_t primitives;
    for (std::size_t i = 0; i < node.instances.size(); ++i)
        primitives.append_range(add_primitives(draft, node.instances[i], rest * node.instances[i].to_node, materials,
                                               skin.slots[i], faults));
    if (primitives.empty()) return std::nullopt;
    return append(draft.json["meshes"], Json::object({{"name", node.name}, {"primitives", std::move(primitives)}}));
}

std::size_t add_skin(gltf::Draft& draft, const Skin& skin) {
    const std::size_t matrices =
        gltf::add_accessor(draft, skin.inverse_binds, "MAT4", gltf::Component::f32, gltf::Target::none);
    return append(draft.json["skins"], Json::object({{"joints", skin.joints}, {"inverseBindMatrices", matrices}}));
}

/// Gives every slot a material, by adding a plain one to the scene.
void fill_empty_slots(Scene& scene) {
    const auto plain = static_cast<Index>(scene.materials.size());
    scene.materials.emplace_back().plain.name = "DefaultMaterial";
    for (Node& node : scene.tree) {
        for (MeshInstance& instance : node.instances) {
            instance.materials.resize(instance.mesh->triangles.size(), plain);
            for (Index& material : instance.materials) material = std::min(material, plain);
        }
    }
}

std::vector<MaterialUsage> usage_of_materials(const Scene& scene) {
    std::vector<MaterialUsage> all(scene.materials.size());
    std::map<const Mesh*, std::vector<bool>> sheets;
    std::set<std::pair<const Mesh*, std::vector<Index>>> seen;
    for (const Node& node : scene.tree) {
        for (const MeshInstance& instance : node.instances) {
            const Mesh& mesh = *instance.mesh;
            if (!seen.emplace(&mesh, instance.materials).second) continue;
            if (!sheets.contains(&mesh)) sheets[&mesh] = sheet_slots(mesh);
            for (std::size_t slot = 0; slot < mesh.triangles.size(); ++slot) {
                const std::vector<Triangle>& triangles = mesh.triangles[slot];
                if (triangles.empty()) continue;
                MaterialUsage& usage = all[instance.materials[slot]];
                std::vector<std::string> sets;
                for (const UvSet& set : mesh.uv_sets)
                    if (std::ranges::any_of(triangles,
                                            [&](const Triangle& triangle) { return set.uvs.at(triangle[0]); }))
                        sets.push_back(set.name);
                usage.is_used = true;
                usage.is_painted &= is_painted(mesh, triangles);
                usage.is_sheet |= sheets[&mesh][slot] && !is_proxy(node);
                usage.lacks_uvs |= sets.empty() && !is_proxy(node);
                if (usage.uv_sets.empty()) usage.uv_sets = std::move(sets);
            }
        }
    }
    return all;
}

/// SketchUp can give a saved view a transform that is not a number, which does no harm while nothing depends on it.
void remove_unplaced_empties(Tree& tree) {
    std::vector<bool> is_unplaced;
    for (const Node& node : tree)
        is_unplaced.push_back(!is_finite_matrix(node.to_parent) ||
                              (node.parent != no_index && is_unplaced[node.parent]));
    remove_unneeded(tree, std::move(is_unplaced));
}

}  // namespace

std::expected<Bytes, std::string> write_scene(Scene scene, double unit, SideFiles& side_files, Findings& warnings) {
    remove_unplaced_empties(scene.tree);
    const Tree& tree = scene.tree;
    gltf::Draft draft = gltf::empty_draft();
    fill_empty_slots(scene);
    const std::vector<MaterialUsage> usage = usage_of_materials(scene);
    const std::vector<AddedMaterial> materials =
        add_materials(draft, std::move(scene.materials), usage, side_files, warnings);
    std::vector<Split> splits;
    for (const Node& node : tree) {
        const bool is_root = node.parent == no_index;
        const glm::dmat4 matrix = is_root ? node.to_parent : splits[node.parent].rest * node.to_parent;
        if (!is_finite_matrix(matrix))
            return std::unexpected(concat("the transform of ", in_quotes(node.name), " is not a number"));
        splits.push_back(split(matrix));
        if (is_root) absorb_unit_scale(splits.back(), unit);
        const std::size_t index = append(draft.json["nodes"], node_json(node.name, splits.back()));
        (is_root ? draft.json["scenes"].at(0)["nodes"] : draft.json["nodes"].at(node.parent)["children"])
            .push_back(index);
    }
    VertexFaults faults;
    std::map<Bytes, std::optional<std::size_t>> meshes;
    bool has_mesh = false;
    for (std::size_t index = 0; index < tree.size(); ++index) {
        const Node& node = tree[index];
        const Skin skin = skin_of(node, splits);
        if (skin.joints.size() > 65535 || !std::ranges::all_of(skin.inverse_binds, is_finite_matrix))
            return std::unexpected(concat("the skin of ", in_quotes(node.name), " is not valid"));
        const auto [mesh, is_new] = meshes.try_emplace(mesh_key(node, splits[index].rest));
        if (is_new) mesh->second = add_mesh(draft, node, splits[index].rest, skin, materials, faults);
        if (!mesh->second) continue;
        has_mesh = true;
        draft.json["nodes"].at(index)["mesh"] = *mesh->second;
        if (skin.joints.empty()) continue;
        const std::size_t added = add_skin(draft, skin);
        draft.json["nodes"].at(index)["skin"] = added;
    }
    report_faults(faults, warnings);
    if (!has_mesh) return std::unexpected("its scene has no polygons");
    return gltf::finished(draft);
}

}  // namespace meshsmith::import
