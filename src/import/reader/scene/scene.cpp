#include "import/reader/scene/scene.hpp"

#include <glm/matrix.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::import {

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

glm::dmat4 translation_by(const DVec3& offset) {
    glm::dmat4 matrix(1);
    matrix[3] = glm::dvec4(offset, 1);
    return matrix;
}

DBox bounds_of(std::span<const MeshInstance> instances, const glm::dmat4& transform) {
    DBox box;
    for (const MeshInstance& instance : instances) {
        const auto& [low, high] = instance.mesh->bounds;
        if (instance.mesh->bounds.empty()) continue;
        for (int corner = 0; corner < 8; ++corner)
            box.add(DVec3(
                transform * instance.to_node *
                glm::dvec4(corner & 1 ? high.x : low.x, corner & 2 ? high.y : low.y, corner & 4 ? high.z : low.z, 1)));
    }
    return box;
}

void change_basis(Tree& tree, const glm::dmat4& change) {
    const glm::dmat4 back = glm::inverse(change);
    for (Node& node : tree) {
        node.to_parent = change * node.to_parent * back;
        for (MeshInstance& instance : node.instances) {
            instance.to_node = change * instance.to_node;
            for (Joint& joint : instance.joints) joint.from_mesh = change * joint.from_mesh;
        }
    }
}

void bring_near_origin(Tree& tree, Findings& warnings) {
    constexpr double farthest_in_sizes = 1000;
    DBox bounds;
    std::vector<glm::dmat4> worlds;
    std::vector<bool> is_joint(tree.size());
    for (const Node& node : tree) {
        worlds.push_back(node.parent == no_index ? node.to_parent : worlds[node.parent] * node.to_parent);
        bounds.add(bounds_of(node.instances, worlds.back()));
        for (const MeshInstance& instance : node.instances)
            for (const Joint& joint : instance.joints) is_joint[joint.node] = true;
    }
    const double size = largest(bounds.extent());
    if (!(size > 0) || !std::isfinite(size)) return;
    const auto is_far = [&](const DVec3& point) { return largest(glm::abs(point)) > farthest_in_sizes * size; };

    DVec3 shift(0);
    if (is_far(bounds.center())) {
        // A round number is easy to put back, and is the same for neighbouring tiles of one survey.
        const double step = std::pow(10, std::ceil(std::log10(size)) + 1);
        shift = glm::round(bounds.center() / step) * step + 0.0;
        report(warnings, {.code = Code::file_repaired,
                          .message = concat("The model was too far from the origin to keep its detail, so the point ",
                                            Json(shift).compact(), ", in metres with Y up, is now the origin.")});
    }
    // What each node's own space has been moved by, which its meshes and children must undo.
    std::vector<glm::dmat4> undo(tree.size(), glm::dmat4(1));
    for (std::size_t index = 0; index < tree.size(); ++index) {
        Node& node = tree[index];
        node.to_parent = (node.parent == no_index ? translation_by(-shift) : undo[node.parent]) * node.to_parent;
        const DVec3 origin = DVec3(worlds[index][3]) - shift;
        const glm::dmat3 linear(worlds[index]);
        if (is_joint[index] || !is_far(origin) || !std::isnormal(glm::determinant(linear))) continue;
        const DVec3 offset = glm::inverse(linear) * origin;
        node.to_parent *= translation_by(-offset);
        undo[index] = translation_by(offset);
        for (MeshInstance& instance : node.instances) instance.to_node = undo[index] * instance.to_node;
    }
}

}  // namespace meshsmith::import
