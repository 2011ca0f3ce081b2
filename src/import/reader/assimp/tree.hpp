#pragma once

#include "import/reader/assimp/load.hpp"
#include "import/reader/materials/materials.hpp"

namespace meshsmith::import {

struct Joint {
    std::string name;
    Index node = no_index;    ///< None if the file has no such node.
    glm::dmat4 from_mesh{1};  ///< From the coordinates in the `aiMesh` to the joint's, as it was bound.
};

/// One of assimp's meshes, which has one material, where a node uses it.
struct MeshInstance {
    const aiMesh* mesh = nullptr;
    glm::dmat4 to_node{1};  ///< Or to the world, as it was bound, if it has joints.
    AddedMaterial material;
    std::vector<Joint> joints;  ///< One for each of the mesh's bones.
};

struct Node {
    std::string name;
    Index parent = no_index;
    glm::dmat4 to_parent{1};  ///< May shear.
    std::vector<MeshInstance> instances;
    bool is_lod_group = false;
    bool is_hidden = false;
};

/// The author's nodes in metres with Y up, parents first. It points into a scene, which must outlive it.
using Tree = std::vector<Node>;

/// Folds each FBX node's pivots into it, and its geometric transform into its instances. The materials are by
/// assimp's index. A node that has instances and no name gets `default_name`.
[[nodiscard]] Tree tree_of(const LoadedScene& loaded, Format format, std::span<const AddedMaterial> materials,
                           std::string_view default_name);

/// A node's transform into the world. For `no_index` it is the identity.
[[nodiscard]] glm::dmat4 to_world(const Tree& tree, Index node);

/// Removes the nodes that are marked and that nothing else needs.
void remove_unneeded(Tree& tree, std::vector<bool> marked);

[[nodiscard]] bool nearly_equal(const glm::dmat4& a, const glm::dmat4& b, double slack);

}  // namespace meshsmith::import
