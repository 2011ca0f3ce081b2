#pragma once

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

#include "import/reader/materials/source_material.hpp"
#include "import/reader/scene/mesh.hpp"
#include "meshsmith/finding.hpp"

/// A model as any of the readers gives it, on its way to becoming a GLB.
namespace meshsmith::import {

struct Joint {
    std::string name;
    Index node = no_index;    ///< None if the file has no such node.
    glm::dmat4 from_mesh{1};  ///< From the mesh's coordinates to the joint's, as it was bound.
};

/// A mesh, where a node uses it.
struct MeshInstance {
    std::shared_ptr<const Mesh> mesh;
    glm::dmat4 to_node{1};         ///< If it has joints, this leads to the world instead, as it was bound.
    std::vector<Index> materials;  ///< The scene's material for each slot. A slot without one is plain grey.
    std::vector<Joint> joints;
};

struct Node {
    std::string name;
    Index parent = no_index;
    glm::dmat4 to_parent{1};  ///< It may shear.
    std::vector<MeshInstance> instances;
    bool is_lod_group = false;
    bool is_hidden = false;
};

/// The author's nodes, parents first.
using Tree = std::vector<Node>;

/// More nodes than any policy takes. A reader stops there, since instancing can multiply them without end.
inline constexpr std::size_t most_scene_nodes = 500'000;
inline constexpr std::size_t deepest_scene_node = 1024;

/// What a file declares about itself. What it does not declare is empty.
struct Declarations {
    std::optional<double> unit;  ///< In metres.
    std::string up;              ///< "x", "y" or "z".
    std::string program;         ///< The program that wrote the file.
};

struct Scene {
    Tree tree;
    std::vector<SourceMaterial> materials;
    Declarations declared;
    std::optional<glm::dmat3> axes;  ///< From the file's axes to glTF's, if the file says more than which is up.
    glm::dmat4 from_file{1};         ///< The change of unit and axes that the tree has had since it was read.
};

/// A node's transform into the world. For `no_index` it is the identity.
[[nodiscard]] glm::dmat4 to_world(const Tree& tree, Index node);

/// A box that holds the instances, in the space that their `to_node` leads to, after `transform`.
[[nodiscard]] DBox bounds_of(std::span<const MeshInstance> instances, const glm::dmat4& transform = glm::dmat4(1));

/// Expresses every node and mesh in other units and axes, so that no node has to carry the change.
void change_basis(Tree& tree, const glm::dmat4& change);

/// A survey's coordinates leave floats no digits for the model itself. This moves such a model to the origin, and
/// cancels large offsets between its nodes and meshes while they are still doubles. Its skins must be settled.
void bring_near_origin(Tree& tree, Findings& warnings);

/// Removes the nodes that are marked and that nothing else needs.
void remove_unneeded(Tree& tree, std::vector<bool> marked);

[[nodiscard]] bool nearly_equal(const glm::dmat4& a, const glm::dmat4& b, double slack);

[[nodiscard]] glm::dmat4 translation_by(const DVec3& offset);

}  // namespace meshsmith::import
