#include "import/reader/scene/viewer_rig.hpp"

#include <algorithm>
#include <map>

#include <glm/matrix.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/scene/skins.hpp"
#include "import/request.hpp"
#include "mesh/rig/distortion.hpp"
#include "mesh/rig/fit.hpp"
#include "mesh/rig/skeleton.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith::import {
namespace {

/// A weighted joint, in the file's own unit and axes.
struct BoundJoint {
    Index bento = no_index;
    DMat4 inverse_bind{1};
    DVec3 position{0};                ///< Where it was when the mesh was bound.
    glm::dmat3 by_viewer{1};          ///< How the viewer's skeleton turns and scales its vertices.
    std::optional<DMat4> node_world;  ///< Where the scene has it, if it does.

    [[nodiscard]] const rig::BentoJoint& standard() const { return rig::bento()[bento]; }
};

using BoundJoints = std::vector<BoundJoint>;

bool is_usable_weight(const SkinWeight& weight, const MeshInstance& instance) {
    return weight.weight > 0 && weight.joint < instance.joints.size() &&
           weight.position < instance.mesh->positions.size();
}

std::vector<bool> weighted_slots(const MeshInstance& instance) {
    std::vector<bool> weighted(instance.joints.size());
    for (const SkinWeight& weight : instance.mesh->weights)
        if (is_usable_weight(weight, instance)) weighted[weight.joint] = true;
    return weighted;
}

void for_each_skinned(auto& tree, const auto& visit) {
    for (auto& node : tree)
        for (auto& instance : node.instances)
            if (!instance.joints.empty()) visit(instance);
}

/// Each weighted joint as it is first bound, from the pelvis outwards. There are none if Bento lacks any of them.
BoundJoints bound_joints(const Tree& tree) {
    BoundJoints joints;
    bool is_foreign = false;
    for_each_skinned(tree, [&](const MeshInstance& instance) {
        const std::vector<bool> weighted = weighted_slots(instance);
        for (std::size_t slot = 0; slot < weighted.size(); ++slot) {
            const Joint& joint = instance.joints[slot];
            const std::optional<Index> bento = rig::find_joint(joint.name);
            is_foreign |= weighted[slot] && !bento;
            if (!weighted[slot] || !bento || std::ranges::contains(joints, *bento, &BoundJoint::bento)) continue;
            const DMat4 matrix = inverse_bind(instance, joint);
            joints.push_back({.bento = *bento,
                              .inverse_bind = matrix,
                              .position = origin_of(glm::inverse(matrix)),
                              .by_viewer = glm::dmat3(rig::rest_frame(rig::bento()[*bento]) * matrix)});
            if (joint.node != no_index) joints.back().node_world = to_world(tree, joint.node);
        }
    });
    if (is_foreign) return {};
    std::ranges::stable_sort(joints, {}, [](const BoundJoint& joint) {
        return glm::distance(joint.standard().position, rig::bento()[rig::pelvis].position);
    });
    return joints;
}

/// Whether a transform scales each axis by `size`, to within a factor.
bool scales_by(const glm::dmat3& linear, double size, double factor) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
        const double scale = glm::length(linear[axis]) / size;
        return scale > 1 / factor && scale < factor;
    });
}

/// The transform from the file's space to the avatar's, which is a change of unit and of axes. There is none if the
/// viewer would make the mesh much larger or smaller than it was modelled.
std::optional<DMat4> avatar_space(const BoundJoints& joints, double declared_unit) {
    glm::dmat3 axes(0);
    for (int column = 0; column < 3; ++column) {
        const DVec3 direction = joints.front().by_viewer[column];
        const int axis = std::ranges::max({0, 1, 2}, {}, [&](int row) { return std::abs(direction[row]); });
        axes[column][axis] = glm::sign(direction[axis]);
    }
    if (!(glm::determinant(axes) > 0)) return std::nullopt;
    const auto fits = [&](double unit, double most_stray) {
        return std::ranges::all_of(joints, [&](const BoundJoint& joint) {
            return scales_by(joint.by_viewer, unit, rig::most_stretch) &&
                   std::abs(glm::length(joint.position) * unit - glm::length(joint.standard().position)) < most_stray;
        });
    };
    if (fits(declared_unit, 3)) return DMat4(axes * declared_unit);
    // The viewer ignores the declared unit, so a file may be wrong about it. The joints' positions must then agree.
    for (const Unit& unit : units)
        if (fits(unit.metres, 0.5)) return DMat4(axes * unit.metres);
    return std::nullopt;
}

/// What the bind matrices and the scene's nodes say of each other.
struct RigEvidence {
    const BoundJoints& joints;
    DMat4 to_avatar{1};

    [[nodiscard]] bool all(const auto& test) const { return std::ranges::all_of(joints, test); }
    [[nodiscard]] double unit() const { return glm::length(to_avatar[0]); }

    [[nodiscard]] bool is_bound_within(double metres) const {
        return all([&](const BoundJoint& joint) {
            return glm::distance(transformed(to_avatar, joint.position), joint.standard().position) < metres;
        });
    }

    /// The joints were bound with the viewer's axes, on a body that stands much as the standard one does.
    [[nodiscard]] bool has_viewer_frames() const {
        return is_bound_within(0.5) &&
               all([&](const BoundJoint& joint) { return rig::turn_alike(joint.by_viewer, glm::dmat3(to_avatar)); });
    }

    /// Shape sliders scale the joints, which moving a bone in an editor does not.
    [[nodiscard]] bool is_shaped() const {
        return !all([&](const BoundJoint& joint) { return scales_by(joint.by_viewer, unit(), 1.02); });
    }

    [[nodiscard]] bool nodes_stand_at(const auto& place) const {
        return all([&](const BoundJoint& joint) {
            return joint.node_world && glm::distance(transformed(to_avatar, origin_of(*joint.node_world)),
                                                     place(joint)) <= rig::joint_tolerance;
        });
    }

    [[nodiscard]] bool nodes_are_as_bound() const {
        return nodes_stand_at([&](const BoundJoint& joint) { return transformed(to_avatar, joint.position); });
    }

    /// Some collision volume has its scale in its bind matrix but not in its node, which only the viewer makes up for.
    [[nodiscard]] bool needs_viewer_volumes() const {
        return !all([](const BoundJoint& joint) {
            return joint.standard().kind != rig::Kind::volume ||
                   (joint.node_world &&
                    scales_by(glm::dmat3(*joint.node_world * joint.inverse_bind), 1, rig::most_stretch));
        });
    }

    /// The nodes would stretch the flesh of some collision volume unevenly, whatever its size.
    [[nodiscard]] bool nodes_distort_volumes() const {
        return !all([](const BoundJoint& joint) {
            const glm::dmat3 move(joint.node_world.value_or(DMat4(1)) * joint.inverse_bind);
            return joint.standard().kind != rig::Kind::volume || scales_by(move, glm::length(move[0]), 1.1);
        });
    }

    [[nodiscard]] bool nodes_are_posed() const {
        const auto move = [](const BoundJoint& joint) {
            return glm::dmat3(joint.node_world.value_or(DMat4(1)) * joint.inverse_bind);
        };
        return !all([&](const BoundJoint& joint) {
            return !joint.node_world || rig::turn_alike(move(joint), move(joints.front()));
        });
    }
};

/// Where the scene has the skins' joints and their ancestors.
rig::JointPositions positions_in_scene(const Tree& tree, const DMat4& to_avatar) {
    std::vector<bool> is_joint(tree.size());
    for_each_skinned(tree, [&](const MeshInstance& instance) {
        for (const Joint& joint : instance.joints)
            for (Index node = joint.node; node != no_index && !is_joint[node]; node = tree[node].parent)
                is_joint[node] = true;
    });
    rig::JointPositions positions(rig::bento().size());
    for (Index node = 0; node < tree.size(); ++node)
        if (const auto bento = rig::find_joint(tree[node].name); is_joint[node] && bento && !positions[*bento])
            positions[*bento] = transformed(to_avatar, origin_of(to_world(tree, node)));
    return positions;
}

/// The uploader takes each node's translation for its offset from its parent in Bento, wherever the node hangs.
rig::JointPositions positions_by_offsets(const Tree& tree) {
    std::map<Index, DVec3> offsets;
    for_each_skinned(tree, [&](const MeshInstance& instance) {
        for (const Joint& joint : instance.joints)
            if (const auto bento = rig::find_joint(joint.name); bento && joint.node != no_index)
                offsets.try_emplace(*bento, origin_of(tree[joint.node].to_parent));
    });
    std::vector<DVec3> positions;
    for (Index joint = 0; joint < rig::bento().size(); ++joint) {
        const rig::BentoJoint& standard = rig::bento()[joint];
        positions.push_back((standard.parent == no_index ? DVec3(0) : positions[standard.parent]) +
                            (offsets.contains(joint) ? offsets.at(joint) : standard.offset));
    }
    return {positions.begin(), positions.end()};
}

rig::JointPositions choose_positions(const Tree& tree, const RigEvidence& evidence, bool joint_positions,
                                     Findings& warnings) {
    if (evidence.nodes_stand_at([](const BoundJoint& joint) { return joint.standard().position; })) return {};
    if (!evidence.nodes_are_as_bound()) return joint_positions ? positions_by_offsets(tree) : rig::JointPositions();
    // On the standard skeleton, a body of another build would come apart at its joints.
    constexpr double least_other_build = 0.03;
    if (joint_positions || (!evidence.is_shaped() && !evidence.is_bound_within(least_other_build)))
        return positions_in_scene(tree, evidence.to_avatar);
    report(warnings, with_remedy({.code = Code::file_repaired,
                                  .message = "The joints were put at their standard positions, as Second Life's "
                                             "uploader puts them, so the mesh follows its wearer's shape."},
                                 Remedy("To keep the file's positions instead, convert the DAE with ",
                                        Fix{"rig", "keep-proportions"}, ".")));
    return {};
}

/// The viewer's skeleton as nodes of a tree.
struct ViewerSkeleton {
    meshsmith::Skin skin;
    std::map<Index, Index> nodes;  ///< By Bento's joint.
};

/// Adds nodes for the joints that the skins list, and their ancestors.
ViewerSkeleton add_viewer_nodes(Tree& tree, const rig::JointPositions& positions) {
    ViewerSkeleton skeleton{.skin = rig::bento_skin(positions)};
    for_each_skinned(tree, [&](const MeshInstance& instance) {
        for (const Joint& joint : instance.joints)
            for (Index above = rig::find_joint(joint.name).value_or(no_index); above != no_index;
                 above = rig::bento()[above].parent)
                skeleton.nodes[above] = no_index;
    });
    for (auto& [bento, node] : skeleton.nodes) {
        const meshsmith::Joint& joint = skeleton.skin.joints[bento];
        const bool is_top = joint.parent == no_index;
        node = static_cast<Index>(tree.size());
        tree.push_back(
            {.name = joint.name,
             .parent = is_top ? no_index : skeleton.nodes.at(joint.parent),
             .to_parent = is_top ? joint.rest : glm::inverse(skeleton.skin.joints[joint.parent].rest) * joint.rest});
    }
    return skeleton;
}

/// Gives an instance the whole skeleton as its joints, so that all the file's skins have one bind pose.
void rebind(MeshInstance& instance, const ViewerSkeleton& skeleton, const BoundJoints& bound, const DMat4& to_avatar) {
    std::vector<Joint> joints;
    std::map<Index, Index> slots;
    for (const auto& [bento, node] : skeleton.nodes) {
        const meshsmith::Joint& joint = skeleton.skin.joints[bento];
        const auto known = std::ranges::find(bound, bento, &BoundJoint::bento);
        const DMat4 matrix = known == bound.end() ? joint.inverse_bind * to_avatar : known->inverse_bind;
        slots[bento] = static_cast<Index>(joints.size());
        joints.push_back({.name = joint.name, .node = node, .from_mesh = matrix * instance.to_node});
    }
    Mesh mesh = *instance.mesh;
    std::erase_if(mesh.weights, [&](const SkinWeight& weight) { return !is_usable_weight(weight, instance); });
    std::vector<bool> has_weight(mesh.positions.size());
    for (SkinWeight& weight : mesh.weights) {
        const Joint& own = instance.joints[weight.joint];
        weight.joint = slots.at(rig::find_joint(own.name).value());
        joints[weight.joint].from_mesh = own.from_mesh;
        has_weight[weight.position] = true;
    }
    // glTF has no vertex without a weight, and the file's order puts it near the last that had one.
    Index last = mesh.weights.empty() ? 0 : mesh.weights.front().joint;
    const std::size_t given = mesh.weights.size();
    for (Index position = 0, next = 0; position < has_weight.size(); ++position) {
        for (; next < given && mesh.weights[next].position <= position; ++next) last = mesh.weights[next].joint;
        if (!has_weight[position]) mesh.weights.push_back({.position = position, .joint = last, .weight = 1});
    }
    instance.mesh = std::make_shared<const Mesh>(std::move(mesh));
    instance.joints = std::move(joints);
    instance.to_node = to_avatar * instance.to_node;
}

/// For each node, the nearest node at or above it that has one of Bento's names and no mesh, or that a skin lists.
std::vector<Index> joints_above(const Tree& tree) {
    std::vector<Index> above(tree.size(), no_index);
    for_each_skinned(tree, [&](const MeshInstance& instance) {
        for (const Joint& joint : instance.joints)
            if (joint.node != no_index) above[joint.node] = joint.node;
    });
    for (Index node = 0; node < tree.size(); ++node) {
        if (tree[node].instances.empty() && rig::find_joint(tree[node].name)) above[node] = node;
        if (above[node] == no_index && tree[node].parent != no_index) above[node] = above[tree[node].parent];
    }
    return above;
}

/// Hangs a rigid mesh from the new skeleton as it hung from the old.
void move_rigid_meshes(Tree& tree, Index node, Index old_joint, const ViewerSkeleton& skeleton) {
    const auto is_rigid = [](const MeshInstance& instance) { return instance.joints.empty(); };
    Node moved{.name = tree[node].name};
    std::ranges::copy_if(tree[node].instances, std::back_inserter(moved.instances), is_rigid);
    if (moved.instances.empty()) return;
    std::erase_if(tree[node].instances, is_rigid);
    const Index own = rig::find_joint(tree[old_joint].name).value_or(rig::pelvis);
    Index bone = own;
    while (bone != no_index && (!skeleton.nodes.contains(bone) || rig::bento()[bone].kind != rig::Kind::bone))
        bone = rig::bento()[bone].parent;
    const DVec3 shift = origin_of(skeleton.skin.joints[own].rest) - origin_of(to_world(tree, old_joint));
    moved.to_parent = translation(shift) * to_world(tree, node);
    if (bone != no_index) {
        moved.parent = skeleton.nodes.at(bone);
        moved.to_parent = skeleton.skin.joints[bone].inverse_bind * moved.to_parent;
    }
    tree.push_back(std::move(moved));
}

void replace_skeleton(Tree& tree, const BoundJoints& joints, const rig::JointPositions& positions,
                      const DMat4& to_avatar) {
    const std::vector<Index> above = joints_above(tree);
    for (Node& node : tree)
        if (node.parent == no_index) node.to_parent = to_avatar * node.to_parent;
    const ViewerSkeleton skeleton = add_viewer_nodes(tree, positions);
    for_each_skinned(tree, [&](MeshInstance& instance) { rebind(instance, skeleton, joints, to_avatar); });
    std::vector<bool> is_old(above.size());
    for (Index node = 0; node < above.size(); ++node) {
        is_old[node] = above[node] != no_index;
        if (is_old[node]) move_rigid_meshes(tree, node, above[node], skeleton);
    }
    remove_unneeded(tree, std::move(is_old));
}

}  // namespace

void use_viewer_skeleton(Scene& scene, bool joint_positions, Findings& warnings) {
    Tree tree = scene.tree;
    change_basis(tree, glm::inverse(scene.from_file));
    const BoundJoints joints = bound_joints(tree);
    if (joints.empty()) return;
    const std::optional<DMat4> to_avatar = avatar_space(joints, glm::length(scene.from_file[0]));
    // A mesh may be modelled at any size or place, if its bind matrices undo that. The viewer then goes by them alone.
    const DMat4 as_skinned = rig::rest_frame(joints.front().standard()) * joints.front().inverse_bind;
    const RigEvidence evidence{.joints = joints, .to_avatar = to_avatar.value_or(as_skinned)};
    const bool is_for_the_viewer =
        to_avatar ? evidence.has_viewer_frames() && !(joint_positions && evidence.nodes_are_posed())
                  : evidence.nodes_distort_volumes();
    if (!evidence.needs_viewer_volumes() && !is_for_the_viewer) return;
    if (!std::isnormal(glm::determinant(evidence.to_avatar))) return;

    replace_skeleton(tree, joints,
                     to_avatar ? choose_positions(tree, evidence, joint_positions, warnings) : rig::JointPositions(),
                     evidence.to_avatar);
    glm::dmat3 to_gltf(1);
    for (int axis = 0; axis < 3; ++axis) to_gltf[axis] = gltf_from_region(to_gltf[axis]);
    change_basis(tree, DMat4(to_gltf));
    scene.tree = std::move(tree);
}

}  // namespace meshsmith::import
