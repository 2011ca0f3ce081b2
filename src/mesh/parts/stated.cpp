#include <map>
#include <ranges>
#include <set>

#include "mesh/parts/piece.hpp"
#include "mesh/parts/stated_names.hpp"

namespace meshsmith::parts {
namespace {

/// Gives the selection of a prim the rotation, centre and size of its node, unless that has no transform of its own.
void take_box_of_node(const Model& model, Selection& prim) {
    const SceneObject& node = model.objects[prim.object];
    const DVec3 x = unit_or(DVec3(node.frame[0]), DVec3(0));
    const DVec3 z = unit_or(glm::cross(x, DVec3(node.frame[1])), DVec3(0));
    if (model.skin || z == DVec3(0) || node.frame == model.objects[node.parent].frame) return;
    prim.rotation = glm::normalize(glm::quat_cast(glm::dmat3(x, glm::cross(z, x), z)));
    prim.pivot = DVec3(node.frame[3]);
    for (int axis = 0; axis < 3; ++axis) prim.least_size[axis] = glm::length(DVec3(node.frame[axis]));
}

}  // namespace

std::vector<Selection> stated_prims(const Model& model) {
    std::map<Index, std::map<Index, std::vector<Index>>> linksets;  // Groups, by the nodes of their linkset and prim.
    std::vector<Index> others;
    for (Index group = 0; group < model.groups.size(); ++group) {
        const Index object = model.groups[group].object;
        const Index parent = model.objects[object].parent;
        if (parent == no_index || !model.objects[parent].name.ends_with(linkset_suffix)) {
            others.push_back(group);
        } else if (area_of(model.groups[group]) > 0) {
            linksets[parent][object].push_back(group);
        }
    }
    if (linksets.empty()) return {};
    std::set<Index> without_collision;
    for (const SceneObject& object : model.objects)
        if (object.name.ends_with(no_collision_suffix)) without_collision.insert(object.parent);

    std::vector<Selection> prims;
    Index number = 0;
    for (auto& linkset : linksets | std::views::values) {
        for (auto& [object, groups] : linkset) {
            prims.push_back({.name = model.objects[object].name,
                             .apart = prims.empty() ? Apart::none : Apart::asked,
                             .groups = std::move(groups),
                             .object = object,
                             .linkset = number,
                             .collides = !without_collision.contains(object)});
            take_box_of_node(model, prims.back());
        }
        ++number;
    }
    if (others.empty()) return prims;
    prims.push_back(
        {.name = each_object(model, others).front().name, .apart = Apart::asked, .groups = others, .linkset = number});
    return prims;
}

std::vector<Selection> one_prim_for_each_linkset(std::span<const Selection> prims) {
    std::vector<Selection> roots;
    for (const Selection& prim : prims) {
        if (roots.empty() || roots.back().linkset != prim.linkset)
            roots.push_back({.name = prim.name,
                             .apart = prim.apart,
                             .rotation = prim.rotation,
                             .linkset = prim.linkset,
                             .collides = false});
        roots.back().groups.append_range(prim.groups);
        roots.back().collides |= prim.collides;
    }
    return roots;
}

}  // namespace meshsmith::parts
