#include "importer/assimp/tree.hpp"

#include <assimp/scene.h>
#include <glm/matrix.hpp>

#include "core/text.hpp"

namespace meshsmith::import {
namespace {

/// assimp makes a node of each step of an FBX transform, with this and the step after the name.
constexpr std::string_view step_mark = "_$AssimpFbx$_";

glm::dmat4 affine(const aiMatrix4x4& matrix) {
    glm::dmat4 result(1);
    for (int column = 0; column < 4; ++column)
        for (int row = 0; row < 3; ++row) result[column][row] = matrix[row][column];
    return result;
}

struct Visit {
    const aiNode* node = nullptr;
    Index parent = no_index;
    glm::dmat4 steps{1};
    glm::dmat4 geometric{1};
};

std::string name_of(const Source& source, const std::string& key) {
    const auto found = source.names.find(key);
    return valid_utf8(found == source.names.end() ? key : found->second);
}

Piece piece_of(const aiMesh& mesh, const Loaded& loaded, const glm::dmat4& geometric) {
    Piece piece{.mesh = &mesh, .to_node = loaded.to_gltf * geometric};
    for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones))
        piece.joints.push_back(
            {.name = bone->mName.C_Str(), .from_mesh = loaded.to_gltf * affine(bone->mOffsetMatrix)});
    return piece;
}

bool has_triangles(const aiMesh& mesh) {
    return std::ranges::any_of(std::span(mesh.mFaces, mesh.mNumFaces),
                               [](const aiFace& face) { return face.mNumIndices == 3; });
}

/// An FBX mesh is bound where its node puts it. A DAE's is bound by a matrix of its own.
void bind_skins(Tree& tree, const Loaded& loaded, Format format, const std::map<std::string, Index>& nodes) {
    for (Index index = 0; index < tree.size(); ++index) {
        for (Piece& piece : tree[index].pieces) {
            if (piece.joints.empty()) continue;
            const auto shape = loaded.source.bind_shapes.find(piece.mesh->mName.C_Str());
            if (format == Format::fbx) piece.to_node = to_world(tree, index) * piece.to_node;
            if (shape != loaded.source.bind_shapes.end()) piece.to_node *= shape->second;
            for (Joint& joint : piece.joints) {
                if (const auto node = nodes.find(joint.name); node != nodes.end()) joint.node = node->second;
                joint.name = name_of(loaded.source, joint.name);
            }
        }
    }
}

}  // namespace

Tree tree_of(const Loaded& loaded, Format format, std::span<const AddedMaterial> materials,
             std::string_view default_name) {
    const aiScene& scene = *loaded.scene;
    const glm::dmat4 from_gltf = glm::inverse(loaded.to_gltf);
    Tree tree;
    std::map<std::string, Index> nodes;
    for (std::vector<Visit> pending{{scene.mRootNode}}; !pending.empty();) {
        Visit visit = pending.back();
        pending.pop_back();
        const aiNode& from = *visit.node;
        const std::string key = from.mName.C_Str();
        // The root is assimp's own, and holds only its reading of unit and axes.
        const bool is_root = &from == scene.mRootNode;
        const glm::dmat4 transform = is_root ? glm::dmat4(1) : affine(from.mTransformation);
        if (const std::size_t mark = key.rfind(step_mark); mark != std::string::npos) {
            const std::string step = key.substr(mark + step_mark.size());
            if (!step.starts_with("Geometric")) visit.steps *= transform;
            if (step.starts_with("Geometric") && !step.ends_with("Inverse")) visit.geometric *= transform;
        } else if (!is_root || from.mNumMeshes > 0) {
            Node node{.name = name_of(loaded.source, key),
                      .parent = visit.parent,
                      .to_parent = loaded.to_gltf * visit.steps * transform * from_gltf,
                      .is_lod_group = loaded.source.lod_groups.contains(key)};
            for (const unsigned index : std::span(from.mMeshes, from.mNumMeshes)) {
                if (index >= scene.mNumMeshes || !has_triangles(*scene.mMeshes[index])) continue;
                const aiMesh& mesh = *scene.mMeshes[index];
                node.pieces.push_back(piece_of(mesh, loaded, visit.geometric));
                if (mesh.mMaterialIndex < materials.size())
                    node.pieces.back().material = materials[mesh.mMaterialIndex];
            }
            if (node.name.empty() && !node.pieces.empty()) node.name = valid_utf8(default_name);
            visit = {.parent = static_cast<Index>(tree.size())};
            // A mesh may share its name with the joint that moves it.
            if (const auto [known, is_new] = nodes.try_emplace(key, visit.parent);
                !is_new && !tree[known->second].pieces.empty())
                known->second = visit.parent;
            tree.push_back(std::move(node));
        }
        for (unsigned i = from.mNumChildren; i-- > 0;) {
            visit.node = from.mChildren[i];
            pending.push_back(visit);
        }
    }
    bind_skins(tree, loaded, format, nodes);
    return tree;
}

glm::dmat4 to_world(const Tree& tree, Index node) {
    glm::dmat4 matrix(1);
    for (; node != no_index; node = tree[node].parent) matrix = tree[node].to_parent * matrix;
    return matrix;
}

void remove_unneeded(Tree& tree, std::vector<bool> marked) {
    marked.resize(tree.size());
    for (const Node& node : tree)
        for (const Piece& piece : node.pieces)
            for (const Joint& joint : piece.joints)
                if (joint.node != no_index) marked[joint.node] = false;
    for (std::size_t i = tree.size(); i-- > 0;) {
        if (!tree[i].pieces.empty()) marked[i] = false;
        if (!marked[i] && tree[i].parent != no_index) marked[tree[i].parent] = false;
    }
    Tree kept;
    std::vector<Index> moved_to;
    for (std::size_t i = 0; i < tree.size(); ++i) {
        moved_to.push_back(static_cast<Index>(kept.size()));
        if (!marked[i]) kept.push_back(std::move(tree[i]));
    }
    for (Node& node : kept) {
        if (node.parent != no_index) node.parent = moved_to[node.parent];
        for (Piece& piece : node.pieces)
            for (Joint& joint : piece.joints)
                if (joint.node != no_index) joint.node = moved_to[joint.node];
    }
    tree = std::move(kept);
}

bool nearly_equal(const glm::dmat4& a, const glm::dmat4& b, double slack) {
    double size = 0;
    for (int column = 0; column < 3; ++column) size = std::max(size, glm::length(a[column]));
    for (int column = 0; column < 4; ++column)
        if (!(glm::distance(a[column], b[column]) <= slack * (column < 3 ? size : glm::length(a[3])))) return false;
    return true;
}

}  // namespace meshsmith::import
