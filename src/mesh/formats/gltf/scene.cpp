#include "mesh/formats/gltf/scene.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/fields.hpp"
#include "mesh/formats/gltf/roles.hpp"

namespace meshsmith::gltf {
namespace {

class SceneWalk {
public:
    SceneWalk(const Document& document, const SceneLimits& limits, Verdict& verdict)
        : document_(document), limits_(limits), verdict_(verdict), states_(document.nodes.size()) {}

    std::optional<std::vector<Placement>> run() {
        if (!link_parents() || !check_depths()) return std::nullopt;
        const std::vector<Index> roots = find_roots();
        for (const Index root : roots) locate(root, axis_map());
        if (!mark_lower_levels()) return std::nullopt;
        for (const Index root : roots)
            if (!states_[root].is_lower_level) place(root, {.to_region = axis_map()});
        if (visits_ <= limits_.nodes) return std::move(placements_);
        report(verdict_.refusals, {.code = Code::too_many_nodes,
                                   .message = concat("Counting each use by MSFT_lod, the scene places more than ",
                                                     counted(limits_.nodes, "node"), "."),
                                   .limit = figure(limits_.nodes),
                                   .remedy = "Join objects that belong together."});
        return std::nullopt;
    }

private:
    struct State {
        Index parent = no_index;
        std::optional<glm::dmat4> parent_to_region;  ///< For the nodes that the scene reaches.
        bool listed = false;
        bool is_lower_level = false;
    };

    bool refuse(Index node, std::string message) {
        report(verdict_.refusals, {.code = Code::invalid_hierarchy,
                                   .message = std::move(message),
                                   .where = place_of_node(document_, node),
                                   .remedy = std::string(export_again)});
        return false;
    }

    bool link_parents() {
        bool valid = true;
        for (Index parent = 0; parent < states_.size(); ++parent)
            for (const Index child : document_.nodes[parent].children)
                if (std::exchange(states_[child].parent, parent) != no_index)
                    valid = refuse(child, "This node is a child more than once.");
        return valid;
    }

    template <typename Test>
    bool any_ancestor(Index node, const Test& test) const {
        for (Index above = states_[node].parent; above != no_index; above = states_[above].parent)
            if (test(above)) return true;
        return false;
    }

    /// Nodes in or under a cycle are never reached from a node without a parent.
    bool check_depths() {
        std::vector<std::uint64_t> depths(states_.size());
        std::vector<Index> reached;
        for (Index node = 0; node < states_.size(); ++node)
            if (states_[node].parent == no_index) reached.push_back(node);
        for (std::size_t next = 0; next < reached.size(); ++next) {
            const Index node = reached[next];
            depths[node] = states_[node].parent == no_index ? 1 : depths[states_[node].parent] + 1;
            reached.append_range(document_.nodes[node].children);
        }
        if (const auto lost = std::ranges::find(depths, 0); lost != depths.end())
            return refuse(static_cast<Index>(lost - depths.begin()), "This node's ancestors form a cycle.");
        if (reached.empty() || depths[reached.back()] <= limits_.depth) return true;
        report(verdict_.refusals, {.code = Code::nesting_too_deep,
                                   .message = concat("Nodes nest ", grouped(depths[reached.back()]),
                                                     " deep; the limit is ", limits_.depth, "."),
                                   .where = place_of_node(document_, reached.back()),
                                   .found = figure(depths[reached.back()]),
                                   .limit = figure(limits_.depth),
                                   .remedy = "Flatten the hierarchy."});
        return false;
    }

    std::vector<Index> find_roots() {
        if (document_.scene == no_index) return {};
        std::vector<Index> roots;
        for (const Index node : document_.scenes[document_.scene]) {
            const bool repeated = std::exchange(states_[node].listed, true);
            if (!repeated) roots.push_back(node);
            if (!repeated && states_[node].parent == no_index) continue;
            report(verdict_.warnings,
                   {.code = Code::scene_lists_child,
                    .message = repeated ? "The scene lists this node twice. It is drawn once."
                                        : "The scene lists this node although it is a child. It is drawn once.",
                    .where = place_of_node(document_, node)});
        }
        std::erase_if(
            roots, [&](Index node) { return any_ancestor(node, [&](Index above) { return states_[above].listed; }); });
        return roots;
    }

    void locate(Index node, const glm::dmat4& parent_to_region) {
        states_[node].parent_to_region = parent_to_region;
        for (const Index child : document_.nodes[node].children)
            locate(child, parent_to_region * document_.nodes[node].transform);
    }

    /// Some exporters also put MSFT_lod's lower levels in the scene, where they must not be drawn.
    bool mark_lower_levels() {
        bool valid = true;
        for (Index node = 0; node < states_.size(); ++node) {
            if (!states_[node].parent_to_region) continue;
            for (const Index lower : document_.nodes[node].lower_levels) {
                states_[lower].is_lower_level = true;
                if (!document_.nodes[lower].lower_levels.empty() ||
                    any_ancestor(node, [&](Index above) { return above == lower; }))
                    valid = refuse(node,
                                   "MSFT_lod names a lower level that contains this node or has lower levels itself.");
            }
        }
        return valid;
    }

    /// `above` is what the node inherits from its parent.
    void place(Index index, Placement above) {
        if (++visits_ > limits_.nodes) return;
        const Node& node = document_.nodes[index];
        if (above.authored.count() == 1) above.object = index;
        // Lower levels are hidden as a matter of course.
        if (node.hidden && !states_[index].is_lower_level && above.role == Role::drawn) above.role = Role::hidden;
        if (!node.lower_levels.empty() && above.authored.count() > 1) {
            report(verdict_.warnings,
                   {.code = Code::lod_ignored,
                    .message = "This node's lower levels are not used, since a node above it has its own.",
                    .where = place_of_node(document_, index)});
        } else if (!node.lower_levels.empty()) {
            for (std::size_t level = 1; level <= node.lower_levels.size() && level < level_count; ++level)
                above.authored.set(level);
            for (std::size_t level = 1; const Index lower : node.lower_levels) {
                const bool has_own_parent = states_[lower].parent != no_index && states_[lower].parent_to_region;
                place(lower, {.to_region = has_own_parent ? *states_[lower].parent_to_region : above.to_region,
                              .role = level < level_count ? above.role : Role::spare_level,
                              .level = level,
                              .authored = above.authored,
                              .object = above.object});
                ++level;
            }
        }
        above.node = index;
        above.mesh = node.mesh;
        above.shape = node.weights ? static_cast<Index>(document_.meshes.size()) + index : node.mesh;
        above.to_region *= node.transform;
        if (node.mesh != no_index) placements_.push_back(above);
        for (const Index child : node.children)
            if (!states_[child].is_lower_level) place(child, above);
    }

    const Document& document_;
    SceneLimits limits_;
    Verdict& verdict_;
    std::vector<State> states_;
    std::vector<Placement> placements_;
    std::uint64_t visits_ = 0;
};

}  // namespace

glm::dmat4 axis_map() {
    glm::dmat4 map(1);
    for (int axis = 0; axis < 3; ++axis) map[axis] = glm::dvec4(region_from_gltf(DVec3(map[axis])), 0);
    return map;
}

const std::string& name_of(const Document& document, const Placement& placement) {
    const std::string& name = document.nodes[placement.node].name;
    return name.empty() ? document.meshes[placement.mesh].name : name;
}

const MorphWeights& morph_weights_of(const Document& document, const Placement& placement) {
    const std::optional<MorphWeights>& own = document.nodes[placement.node].weights;
    return own ? *own : document.meshes[placement.mesh].weights;
}

std::optional<std::vector<Placement>> place_meshes(const Document& document, const NamingRules& naming,
                                                   const SceneLimits& limits, Verdict& verdict) {
    auto placements = SceneWalk(document, limits, verdict).run();
    if (placements) assign_roles(document, naming, *placements);
    return placements;
}

}  // namespace meshsmith::gltf
