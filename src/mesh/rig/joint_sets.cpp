#include "mesh/rig/joint_sets.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/model/posing.hpp"

namespace meshsmith::rig {
namespace {

/// A linkset has no more parts than this. It also bounds the work.
constexpr std::size_t most_sets = 256;

/// For each joint, itself and its overridden ancestors, without which it would be out of place.
std::vector<JointSet> needs_of(const Skin& skin) {
    std::vector<JointSet> needs(skin.joints.size());
    for (Index joint = 0; joint < needs.size(); ++joint) {
        needs[joint].set(joint);
        for (Index above = skin.joints[joint].parent; above != no_index; above = skin.joints[above].parent)
            needs[joint][above] = skin.joints[above].overridden;
    }
    return needs;
}

/// Each joint's turn in a walk that finishes one branch before it starts the next.
std::vector<Index> walk_order(const Skin& skin) {
    const auto count = static_cast<Index>(skin.joints.size());
    std::vector<Index> branch_sizes(count, 1);
    for (Index joint = count; joint-- > 0;)
        if (const Index parent = skin.joints[joint].parent; parent != no_index)
            branch_sizes[parent] += branch_sizes[joint];
    std::vector<Index> turns(count);
    std::vector<Index> next_below(count);
    Index next_root = 0;
    for (Index joint = 0; joint < count; ++joint) {
        const Index parent = skin.joints[joint].parent;
        Index& next = parent == no_index ? next_root : next_below[parent];
        turns[joint] = next;
        next += branch_sizes[joint];
        next_below[joint] = turns[joint] + 1;
    }
    return turns;
}

/// The triangles that need the same joints.
struct Patch {
    JointSet joints;
    Index last_turn = 0;  ///< The latest turn of any of its joints in `walk_order`.
    Index set = 0;
};

struct PatchList {
    std::vector<Patch> patches;
    std::vector<Index> of_triangles;  ///< In the order of `for_each_surface`.
};

PatchList find_patches(const Model& model) {
    const std::vector<JointSet> needs = needs_of(*model.skin);
    const std::vector<Index> turns = walk_order(*model.skin);
    PatchList work;
    std::unordered_map<JointSet, Index> numbers;
    for_each_surface(model, [&](const Surface& surface) {
        for (const Triangle& triangle : surface.triangles) {
            Patch patch;
            for (const Index vertex : triangle) {
                for (const Influence& influence : surface.influences[vertex]) {
                    patch.joints |= needs[influence.joint];
                    patch.last_turn = std::max(patch.last_turn, turns[influence.joint]);
                }
            }
            const auto [entry, is_new] = numbers.try_emplace(patch.joints, static_cast<Index>(numbers.size()));
            if (is_new) work.patches.push_back(patch);
            work.of_triangles.push_back(entry->second);
        }
    });
    return work;
}

/// Walks the skeleton, and gives each patch to the first set with room. Nothing if there are too many.
std::vector<JointSet> fill_sets(std::vector<Patch>& patches, std::size_t most_joints) {
    std::vector<Patch*> walk;
    walk.reserve(patches.size());
    for (Patch& patch : patches) walk.push_back(&patch);
    std::ranges::stable_sort(walk, {}, &Patch::last_turn);
    std::vector<JointSet> sets;
    for (Patch* patch : walk) {
        const auto has_room = [&](const JointSet& set) { return (set | patch->joints).count() <= most_joints; };
        patch->set = static_cast<Index>(std::ranges::find_if(sets, has_room) - sets.begin());
        if (patch->set == most_sets) return {};
        if (patch->set == sets.size()) sets.emplace_back();
        sets[patch->set] |= patch->joints;
    }
    return sets;
}

void cut_surfaces(Model& model, const PatchList& work) {
    std::map<std::pair<Index, Index>, Index> copies;  // By set and material.
    auto patch = work.of_triangles.begin();
    for_each_surface(model, [&](const Surface& surface) {
        for (std::size_t i = 0; i < surface.triangles.size(); ++i)
            copies.try_emplace({work.patches[*patch++].set, surface.material});
    });
    const std::vector<Material> materials = std::exchange(model.materials, {});
    for (auto& [key, copy] : copies) {
        copy = static_cast<Index>(model.materials.size());
        model.joint_sets.push_back(key.first);
        model.materials.push_back(materials[key.second]);
    }

    patch = work.of_triangles.begin();
    for (LodGroup& group : model.groups) {
        for (Surfaces& level : group.levels) {
            for (const Surface& surface : std::exchange(level, {})) {
                std::map<Index, std::vector<Triangle>> by_set;
                for (const Triangle& triangle : surface.triangles)
                    by_set[work.patches[*patch++].set].push_back(triangle);
                for (const auto& [set, triangles] : by_set)
                    level.emplace_back(extracted(surface, triangles)).material = copies.at({set, surface.material});
            }
        }
    }
}

Finding too_many_joints(std::string message, std::size_t found, std::size_t most_joints) {
    return with_remedy({.code = Code::too_many_joints,
                        .message = std::move(message),
                        .found = figure(found),
                        .limit = figure(most_joints)},
                       Remedy("Weight each area of the mesh to fewer joints, or use ", Fix{"rig", "static"}, "."));
}

}  // namespace

std::vector<JointSet> joints_by_material(const Model& model) {
    std::vector<JointSet> sets(model.materials.size());
    if (!model.skin) return sets;
    const std::vector<JointSet> needs = needs_of(*model.skin);
    for_each_surface(model, [&](const Surface& surface) {
        for (const Influences& influences : surface.influences)
            for (const Influence& influence : influences) sets[surface.material] |= needs[influence.joint];
    });
    return sets;
}

std::vector<Index> joints_in(const JointSet& set) {
    std::vector<Index> joints;
    for (Index joint = 0; joint < set.size(); ++joint)
        if (set[joint]) joints.push_back(joint);
    return joints;
}

void split_by_joints(Model& model, std::size_t most_joints, Verdict& verdict) {
    most_joints = std::min(most_joints, slmesh::max_joints);
    JointSet all;
    for (const JointSet& joints : joints_by_material(model)) all |= joints;
    if (all.count() <= most_joints) return;

    PatchList work = find_patches(model);
    JointSet widest;
    for (const Patch& patch : work.patches)
        if (patch.joints.count() > widest.count()) widest = patch.joints;
    if (widest.count() > most_joints) {
        std::vector<std::string> names;
        for (const Index joint : joints_in(widest)) names.push_back(model.skin->joints[joint].name);
        return report(verdict.refusals,
                      too_many_joints(concat("One triangle needs ", counted(names.size(), "joint"), " (", listed(names),
                                             "), and a mesh may have ", most_joints, "."),
                                      names.size(), most_joints));
    }
    const std::vector<JointSet> sets = fill_sets(work.patches, most_joints);
    const std::string excess =
        concat("The model needs ", counted(all.count(), "joint"), " and a mesh may have ", most_joints);
    if (sets.empty())
        return report(verdict.refusals,
                      too_many_joints(concat(excess, ". Its weights are too scattered to cut it into ", most_sets,
                                             " pieces that fit."),
                                      all.count(), most_joints));
    cut_surfaces(model, work);
    report(verdict.warnings, {.code = Code::rig_split,
                              .message = concat(excess, ", so it is cut into ", sets.size(),
                                                " pieces, which are worn together as one linkset."),
                              .found = figure(all.count()),
                              .limit = figure(most_joints),
                              .remedy = "To keep it whole, weight it to fewer joints."});
}

}  // namespace meshsmith::rig
