#include "import/reader/scene/levels.hpp"

#include <map>
#include <set>
#include <utility>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/names.hpp"
#include "meshsmith/levels.hpp"

namespace meshsmith::import {
namespace {

const NamingRules& naming() {
    static const NamingRules rules;
    return rules;
}

std::vector<MeshInstance> moved(std::vector<MeshInstance> instances, const glm::dmat4& transform) {
    for (MeshInstance& instance : instances)
        if (instance.joints.empty()) instance.to_node = transform * instance.to_node;
    return instances;
}

std::vector<MeshInstance> instances_in_world(const Tree& tree, Index node) {
    return moved(tree[node].instances, to_world(tree, node));
}

/// For each of `others`, the object that it stands for, or none.
std::vector<Index> match(const Tree& tree, std::span<const Index> objects, const Tree& side,
                         std::span<const Index> others) {
    std::multimap<std::string, Index> unmatched;
    for (const Index object : objects) unmatched.emplace(without_suffix(tree[object].name), object);
    std::vector<Index> matches;
    for (const Index other : others) {
        const auto [first, end] = unmatched.equal_range(without_suffix(side[other].name));
        matches.push_back(first == end ? no_index : first->second);
        if (first != end) unmatched.erase(first);
    }
    if (objects.size() == 1) {
        std::ranges::fill(matches, objects.front());
    } else if (objects.size() == others.size()) {
        std::set<Index> rest;
        for (const auto& [name, object] : unmatched) rest.insert(object);
        for (Index& object : matches)
            if (object == no_index) object = rest.extract(rest.begin()).value();
    }
    return matches;
}

}  // namespace

void name_lod_groups(Tree& tree, Findings& warnings) {
    struct Membership {
        Index level = no_index;
        glm::dmat4 to_level{1};
        bool is_spare = false;
    };
    std::vector<Membership> members(tree.size());
    std::vector<std::size_t> levels(tree.size());
    std::vector<bool> emptied(tree.size());
    for (Index index = 0; index < tree.size(); ++index) {
        Node& node = tree[index];
        if (node.parent == no_index || is_proxy(node)) continue;
        Membership& member = members[index];
        if (const Membership& above = members[node.parent]; above.level != no_index) {
            member = {above.level, above.to_level * node.to_parent, above.is_spare};
            tree[member.level].instances.append_range(moved(std::exchange(node.instances, {}), member.to_level));
            emptied[index] = true;
        } else if (tree[node.parent].is_lod_group) {
            const std::size_t level = levels[node.parent]++;
            member = {.level = index, .is_spare = level >= level_count};
            if (member.is_spare) {
                report(warnings,
                       {.code = Code::content_dropped,
                        .message = concat("The level ", in_quotes(node.name), " of ", in_quotes(tree[node.parent].name),
                                          " was left out, since an object has only four.")});
            } else {
                node.name = concat(tree[node.parent].name, "_LOD", level);
            }
        }
        if (!member.is_spare) continue;
        tree[member.level].instances.clear();
        emptied[index] = true;
    }
    remove_unneeded(tree, emptied);
}

bool is_proxy(const Node& node) {
    return gltf::names_undrawn_proxy(node.name, naming());
}

void remove_hidden(Tree& tree, Findings& warnings) {
    std::vector<bool> has_role(tree.size());
    std::vector<bool> unwanted(tree.size());
    bool shows_something = false;
    for (std::size_t index = 0; index < tree.size(); ++index) {
        const Node& node = tree[index];
        has_role[index] = is_proxy(node) || gltf::parse_lod_name(node.name, naming()).number ||
                          (node.parent != no_index && has_role[node.parent]);
        unwanted[index] = node.is_hidden && !has_role[index];
        shows_something |= !unwanted[index] && !node.instances.empty() && !is_proxy(node);
    }
    // A file in which everything is hidden was exported for what it holds.
    if (!shows_something) return;
    std::vector<std::string> names;
    for (std::size_t index = 0; index < tree.size(); ++index)
        if (unwanted[index] && !std::exchange(tree[index].instances, {}).empty())
            names.push_back(in_quotes(tree[index].name));
    if (names.empty()) return;
    remove_unneeded(tree, unwanted);
    report(warnings,
           {.code = Code::content_dropped,
            .message = concat(listed(names), names.size() == 1 ? " is" : " are", " hidden in the file, and left out."),
            .found = figure(names.size()),
            .remedy = "To keep a hidden object, show it before you export."});
}

std::string without_suffix(std::string_view name) {
    const std::string lower = lower_case(name);
    for (const std::string_view suffix : {"_lod0", "_lod1", "_lod2", "_lod3", "_phys"})
        if (lower.ends_with(suffix)) return std::string(name.substr(0, name.size() - suffix.size()));
    return std::string(name);
}

std::vector<Index> drawn_objects(const Tree& tree) {
    std::vector<Index> objects;
    for (Index index = 0; index < tree.size(); ++index)
        if (!tree[index].instances.empty() && !is_proxy(tree[index])) objects.push_back(index);
    return objects;
}

void add_side_objects(Tree& tree, std::span<const Index> objects, const Tree& side, std::string_view suffix,
                      std::string_view file, Findings& warnings) {
    std::vector<Index> others;
    for (Index index = 0; index < side.size(); ++index)
        if (!side[index].instances.empty()) others.push_back(index);
    const std::vector<Index> matches = match(tree, objects, side, others);
    std::map<std::string, Index> by_name;
    for (Index index = 0; index < tree.size(); ++index) by_name.try_emplace(tree[index].name, index);

    std::map<Index, std::vector<MeshInstance>> stand_ins;
    for (std::size_t i = 0; i < others.size(); ++i) {
        std::vector<MeshInstance> instances = instances_in_world(side, others[i]);
        for (MeshInstance& instance : instances)
            for (Joint& joint : instance.joints)
                joint.node = by_name.contains(joint.name) ? by_name[joint.name] : no_index;
        const std::string& name = side[others[i]].name;
        if (matches[i] != no_index) {
            stand_ins[matches[i]].append_range(instances);
        } else if (suffix == "_PHYS") {
            tree.push_back({.name = concat(without_suffix(name), suffix), .instances = std::move(instances)});
        } else {
            report(warnings, {.code = Code::content_dropped,
                              .message = concat(in_quotes(name), " in ", in_quotes(file),
                                                " was left out, since the model has no object that it matches."),
                              .remedy = concat("Give it the name of that object, followed by ", suffix, ".")});
        }
    }
    for (auto& [object, instances] : stand_ins) {
        Node node{.name = concat(without_suffix(tree[object].name), suffix), .instances = std::move(instances)};
        // The viewer ignores where a level is, so authors often lay them out side by side.
        const DBox home = bounds_of(instances_in_world(tree, object));
        const DBox own = bounds_of(node.instances);
        const DVec3 gap = glm::max(own.low - home.high, home.low - own.high);
        if (largest(gap) > 0.01 * largest(home.extent()) && node.instances.front().joints.empty()) {
            node.to_parent[3] = glm::dvec4(home.center() - own.center(), 1);
            report(warnings, {.code = Code::file_repaired,
                              .message = concat(in_quotes(node.name), " in ", in_quotes(file), " lay apart from ",
                                                in_quotes(tree[object].name), ", and was centred on it.")});
        }
        tree.push_back(std::move(node));
    }
}

}  // namespace meshsmith::import
