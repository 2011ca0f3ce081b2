#include "import/reader/scene/skins.hpp"

#include <map>
#include <set>

#include <glm/matrix.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::import {
namespace {

constexpr double slack = 1e-3;

/// Second Life's uploader needs only a joint's name, so some files have no skeleton.
void add_missing_joints(Tree& tree, Findings& warnings) {
    Tree added;
    std::map<std::string, Index> by_name;
    std::vector<std::string> names;
    for (Node& node : tree) {
        for (MeshInstance& instance : node.instances) {
            for (Joint& joint : instance.joints) {
                if (joint.node != no_index) continue;
                const auto [found, is_new] = by_name.try_emplace(joint.name, tree.size() + added.size());
                joint.node = found->second;
                if (!is_new) continue;
                added.push_back({.name = joint.name, .to_parent = glm::inverse(inverse_bind(instance, joint))});
                names.push_back(in_quotes(joint.name));
            }
        }
    }
    if (added.empty()) return;
    tree.append_range(added);
    report(warnings, {.code = Code::file_repaired,
                      .message = concat("The skin has joints that the scene lacks, which were added where they were "
                                        "bound: ",
                                        listed(names), "."),
                      .remedy = "Export the skeleton with the mesh."});
}

/// Where the whole skeleton has moved as one since it was bound, the mesh is moved too, so that it is the same with
/// and without its skin.
void follow_skeleton(const Tree& tree, std::vector<MeshInstance>& instances) {
    const auto posed = [&](const Joint& joint) { return to_world(tree, joint.node) * joint.from_mesh; };
    const glm::dmat4 first = posed(instances.front().joints.front());
    for (const MeshInstance& instance : instances)
        for (const Joint& joint : instance.joints)
            if (!nearly_equal(first, posed(joint), slack)) return;
    for (MeshInstance& instance : instances)
        if (!nearly_equal(first, instance.to_node, slack)) instance.to_node = first;
}

/// Vertices without weights stay where their node is, however the skeleton is posed. glTF has no such vertices, so if
/// the skeleton has moved they get a joint of their own.
void hold_unweighted_vertices(Tree& tree, Index node, std::size_t number) {
    MeshInstance instance = tree[node].instances[number];
    std::vector<bool> is_weighted(instance.mesh->positions.size());
    for (const SkinWeight& weight : instance.mesh->weights)
        if (weight.position < is_weighted.size() && weight.joint < instance.joints.size() && weight.weight > 0)
            is_weighted[weight.position] = true;
    const auto has_weight = [&](Index position) -> bool { return is_weighted[position]; };
    const auto is_as_bound = [&](const Joint& joint) {
        return nearly_equal(to_world(tree, joint.node) * joint.from_mesh, instance.to_node, slack);
    };
    if (std::ranges::all_of(instance.mesh->corners, has_weight) || std::ranges::all_of(instance.joints, is_as_bound))
        return;
    Mesh mesh = *instance.mesh;
    for (Index position = 0; position < is_weighted.size(); ++position)
        if (!is_weighted[position]) mesh.weights.push_back({position, static_cast<Index>(instance.joints.size()), 1});
    instance.mesh = std::make_shared<const Mesh>(std::move(mesh));
    instance.joints.push_back(
        {.name = tree[node].name, .node = node, .from_mesh = glm::inverse(to_world(tree, node)) * instance.to_node});
    tree[node].instances[number] = std::move(instance);
}

bool can_share_skin(const MeshInstance& a, const MeshInstance& b) {
    for (const Joint& of_a : a.joints)
        for (const Joint& of_b : b.joints)
            if (of_a.node == of_b.node && !nearly_equal(inverse_bind(a, of_a), inverse_bind(b, of_b), 1e-6))
                return false;
    return true;
}

void detach_skinned_instances(Tree& tree) {
    std::vector<bool> emptied(tree.size());
    for (std::size_t index = 0; index < emptied.size(); ++index) {
        std::vector<MeshInstance> skinned = tree[index].instances;
        std::erase_if(skinned, [](const MeshInstance& instance) { return instance.joints.empty(); });
        if (skinned.empty()) continue;
        std::erase_if(tree[index].instances, [](const MeshInstance& instance) { return !instance.joints.empty(); });
        emptied[index] = true;
        follow_skeleton(tree, skinned);
        const Node fresh{.name = tree[index].name};
        tree.push_back(fresh);
        for (const MeshInstance& instance : skinned) {
            const auto agrees = [&](const MeshInstance& other) { return can_share_skin(instance, other); };
            if (!std::ranges::all_of(tree.back().instances, agrees)) tree.push_back(fresh);
            tree.back().instances.push_back(instance);
        }
    }
    remove_unneeded(tree, emptied);
}

void give_common_root(Tree& tree) {
    std::set<Index> to_gather;
    for (const Node& node : tree) {
        std::set<Index> roots;
        for (const MeshInstance& instance : node.instances) {
            for (const Joint& joint : instance.joints) {
                Index root = joint.node;
                while (tree[root].parent != no_index) root = tree[root].parent;
                roots.insert(root);
            }
        }
        if (roots.size() > 1) to_gather.merge(roots);
    }
    if (to_gather.empty()) return;
    for (Node& node : tree) {
        if (node.parent != no_index) ++node.parent;
        for (MeshInstance& instance : node.instances)
            for (Joint& joint : instance.joints) ++joint.node;
    }
    for (const Index root : to_gather) tree[root].parent = 0;
    tree.insert(tree.begin(), {.name = "Skeleton"});
}

}  // namespace

void settle_skins(Tree& tree, Findings& warnings) {
    add_missing_joints(tree, warnings);
    for (Index node = 0; node < tree.size(); ++node)
        for (std::size_t number = 0; number < tree[node].instances.size(); ++number)
            if (!tree[node].instances[number].joints.empty()) hold_unweighted_vertices(tree, node, number);
    detach_skinned_instances(tree);
    give_common_root(tree);
}

glm::dmat4 inverse_bind(const MeshInstance& instance, const Joint& joint) {
    return joint.from_mesh * glm::inverse(instance.to_node);
}

}  // namespace meshsmith::import
