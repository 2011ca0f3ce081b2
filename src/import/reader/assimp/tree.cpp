#include "import/reader/assimp/tree.hpp"

#include <assimp/scene.h>
#include <glm/matrix.hpp>

#include "base/text.hpp"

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

/// What an FBX node hands down to its children, in the file's unit and axes.
struct Heritage {
    glm::dmat4 world{1};
    glm::dmat4 plain_world{1};  ///< As assimp has it.
    glm::dmat3 stretch{1};      ///< What is left of `world` without the rotations.
    glm::dvec3 own_scale{1};
    bool is_visible = true;
};

glm::dmat3 scaling(const glm::dvec3& scale) {
    return {scale.x, 0, 0, 0, scale.y, 0, 0, 0, scale.z};
}

/// Moves `heritage` on from a parent to `model`, and returns the matrix that puts it where FBX has it.
glm::dmat4 inherit(Heritage& heritage, const FbxModel& model, const glm::dmat4& plain) {
    glm::dmat4 local = plain;
    const glm::dmat3 scale = scaling(model.scale);
    // What is scaled to nothing has no rotation to find, and no scale to undo.
    if (std::isnormal(glm::determinant(heritage.stretch * scale))) {
        const glm::dmat3 rotation = glm::dmat3(plain) * glm::inverse(scale);
        if (model.inheritance != Inheritance::plain) {
            glm::dmat3 taken = heritage.stretch;
            if (model.inheritance == Inheritance::not_parents) taken *= scaling(1.0 / heritage.own_scale);
            glm::dmat4 own(glm::inverse(heritage.stretch) * rotation * taken * scale);
            own[3] = plain[3];
            if (!nearly_equal(plain, own, 1e-6)) local = own;
        }
        heritage.stretch = glm::inverse(rotation) * heritage.stretch * glm::dmat3(local);
    } else {
        heritage.stretch = glm::dmat3(0);
    }
    heritage.world *= local;
    heritage.plain_world *= plain;
    heritage.own_scale = model.scale;
    heritage.is_visible = model.is_visible && (heritage.is_visible || !model.inherits_visibility);
    return local;
}

/// assimp binds a skin where it believes the mesh to be.
void rebind(MeshInstance& instance, const Heritage& heritage, const glm::dmat4& geometric) {
    const glm::dmat4 believed = heritage.plain_world * geometric;
    if (heritage.world == heritage.plain_world || !std::isnormal(glm::determinant(believed))) return;
    for (Joint& joint : instance.joints) joint.from_mesh *= glm::inverse(believed) * heritage.world * geometric;
}

/// Finds the model of each of assimp's nodes, taken depth first, since names need not be unique.
class ModelWalk {
public:
    explicit ModelWalk(const FbxModels& models) : models_(&models) {
        if (!models.empty()) enter(models.at(0));
    }

    const FbxModel* next(const aiNode& node) {
        // The steps of a transform have no metadata.
        while (node.mMetaData != nullptr && !pending_.empty()) {
            const FbxModel& model = models_->at(pending_.back());
            pending_.pop_back();
            // assimp leaves out some models, such as effectors, with all that is under them.
            if (model.name != node.mName.C_Str() && model.name.size() < AI_MAXLEN) continue;
            enter(model);
            return &model;
        }
        return nullptr;
    }

private:
    void enter(const FbxModel& model) {
        pending_.insert(pending_.end(), model.children.rbegin(), model.children.rend());
    }

    const FbxModels* models_;
    std::vector<std::int64_t> pending_;
};

struct Visit {
    const aiNode* node = nullptr;
    Index parent = no_index;
    glm::dmat4 steps{1};
    glm::dmat4 geometric{1};
    Heritage heritage;
};

std::string name_of(const Source& source, const std::string& key) {
    const auto found = source.names.find(key);
    return valid_utf8(found == source.names.end() ? key : found->second);
}

MeshInstance piece_of(const aiMesh& mesh, const LoadedScene& loaded, const glm::dmat4& geometric) {
    MeshInstance instance{.mesh = &mesh, .to_node = loaded.to_gltf * geometric};
    for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones))
        instance.joints.push_back(
            {.name = bone->mName.C_Str(), .from_mesh = loaded.to_gltf * affine(bone->mOffsetMatrix)});
    return instance;
}

bool has_triangles(const aiMesh& mesh) {
    return std::ranges::any_of(std::span(mesh.mFaces, mesh.mNumFaces),
                               [](const aiFace& face) { return face.mNumIndices == 3; });
}

/// An FBX mesh is bound where its node puts it. A DAE's is bound by a matrix of its own.
void bind_skins(Tree& tree, const LoadedScene& loaded, Format format, const std::map<std::string, Index>& nodes) {
    for (Index index = 0; index < tree.size(); ++index) {
        for (MeshInstance& instance : tree[index].instances) {
            if (instance.joints.empty()) continue;
            const auto shape = loaded.source.bind_shapes.find(instance.mesh->mName.C_Str());
            if (format == Format::fbx) instance.to_node = to_world(tree, index) * instance.to_node;
            if (shape != loaded.source.bind_shapes.end()) instance.to_node *= shape->second;
            for (Joint& joint : instance.joints) {
                if (const auto node = nodes.find(joint.name); node != nodes.end()) joint.node = node->second;
                joint.name = name_of(loaded.source, joint.name);
            }
        }
    }
}

}  // namespace

Tree tree_of(const LoadedScene& loaded, Format format, std::span<const AddedMaterial> materials,
             std::string_view default_name) {
    const aiScene& scene = *loaded.scene;
    const glm::dmat4 from_gltf = glm::inverse(loaded.to_gltf);
    Tree tree;
    std::map<std::string, Index> nodes;
    ModelWalk models(loaded.source.models);
    for (std::vector<Visit> pending{{scene.mRootNode}}; !pending.empty();) {
        Visit visit = pending.back();
        pending.pop_back();
        const aiNode& from = *visit.node;
        const std::string key = from.mName.C_Str();
        // The root is assimp's own, and holds only its reading of unit and axes.
        const bool is_root = &from == scene.mRootNode;
        const glm::dmat4 transform = is_root ? glm::dmat4(1) : affine(from.mTransformation);
        const FbxModel* model = is_root ? nullptr : models.next(from);
        if (const std::size_t mark = key.rfind(step_mark); mark != std::string::npos) {
            const std::string step = key.substr(mark + step_mark.size());
            if (!step.starts_with("Geometric")) visit.steps *= transform;
            if (step.starts_with("Geometric") && !step.ends_with("Inverse")) visit.geometric *= transform;
        } else if (!is_root || from.mNumMeshes > 0) {
            glm::dmat4 local = visit.steps * transform;
            if (model != nullptr) local = inherit(visit.heritage, *model, local);
            Node node{.name = name_of(loaded.source, key),
                      .parent = visit.parent,
                      .to_parent = loaded.to_gltf * local * from_gltf,
                      .is_lod_group = loaded.source.lod_groups.contains(key),
                      .is_hidden = model != nullptr && !(visit.heritage.is_visible && model->is_shown)};
            for (const unsigned index : std::span(from.mMeshes, from.mNumMeshes)) {
                if (index >= scene.mNumMeshes || !has_triangles(*scene.mMeshes[index])) continue;
                const aiMesh& mesh = *scene.mMeshes[index];
                node.instances.push_back(piece_of(mesh, loaded, visit.geometric));
                rebind(node.instances.back(), visit.heritage, visit.geometric);
                if (mesh.mMaterialIndex < materials.size())
                    node.instances.back().material = materials[mesh.mMaterialIndex];
            }
            if (node.name.empty() && !node.instances.empty()) node.name = valid_utf8(default_name);
            visit = {.parent = static_cast<Index>(tree.size()), .heritage = visit.heritage};
            // A mesh may share its name with the joint that moves it.
            if (const auto [known, is_new] = nodes.try_emplace(key, visit.parent);
                !is_new && !tree[known->second].instances.empty())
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
        for (const MeshInstance& instance : node.instances)
            for (const Joint& joint : instance.joints)
                if (joint.node != no_index) marked[joint.node] = false;
    for (std::size_t i = tree.size(); i-- > 0;) {
        if (!tree[i].instances.empty()) marked[i] = false;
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
        for (MeshInstance& instance : node.instances)
            for (Joint& joint : instance.joints)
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
