#include "mesh/formats/gltf/roles.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "mesh/formats/gltf/names.hpp"

namespace meshsmith::gltf {
namespace {

/// What a node takes from the empty nodes at or above it. Each is the nearest node of its kind.
struct Ancestry {
    Index parent = no_index;
    Index proxy_group = no_index;
    Index level_group = no_index;
};

/// An empty node is a level if its name has a level's suffix. It is one too if it is `Chair`, and stands beside a
/// `Chair_LOD1` rather than above it.
std::vector<Ancestry> ancestries_of(const Document& document, const NamingRules& naming) {
    const std::vector<Node>& nodes = document.nodes;
    std::vector<Ancestry> ancestries(nodes.size());
    for (Index node = 0; node < nodes.size(); ++node)
        for (const Index child : nodes[node].children) ancestries[child].parent = node;

    std::set<std::string> levelled;
    std::vector<bool> holds_levels(nodes.size());
    std::vector<Index> top_down;
    for (Index node = 0; node < nodes.size(); ++node) {
        if (ancestries[node].parent == no_index) top_down.push_back(node);
        LodName name = parse_lod_name(shortened(nodes[node].name), naming);
        if (!name.number) continue;
        if (!name.object.empty()) levelled.insert(std::move(name.object));
        for (Index above = node; above != no_index && !holds_levels[above]; above = ancestries[above].parent)
            holds_levels[above] = true;
    }
    for (std::size_t next = 0; next < top_down.size(); ++next) {
        const Index node = top_down[next];
        top_down.append_range(nodes[node].children);
        Ancestry& own = ancestries[node];
        if (own.parent != no_index)
            own = {own.parent, ancestries[own.parent].proxy_group, ancestries[own.parent].level_group};
        if (nodes[node].mesh != no_index) continue;
        const std::string name = shortened(nodes[node].name);
        if (proxy_kind(name, naming)) own.proxy_group = node;
        if (parse_lod_name(name, naming).number ||
            (own.level_group == no_index && !holds_levels[node] && levelled.contains(name)))
            own.level_group = node;
    }
    return ancestries;
}

void mark_proxies(const Document& document, const NamingRules& naming, std::span<const Ancestry> ancestries,
                  std::vector<Placement>& placements) {
    const auto deciding_name = [&](const Placement& placement, bool inherits) {
        std::string own = shortened(name_of(document, placement));
        const Index group = ancestries[placement.node].proxy_group;
        if (!inherits || group == no_index || names_undrawn_proxy(own, naming)) return own;
        std::string inherited = shortened(document.nodes[group].name);
        return proxy_kind(own, naming) && !names_undrawn_proxy(inherited, naming) ? own : inherited;
    };
    // A name above all that could be drawn is that of the model, and not of its collision.
    const bool inherits = std::ranges::any_of(placements, [&](const Placement& placement) {
        return !names_undrawn_proxy(deciding_name(placement, true), naming);
    });
    for (Placement& placement : placements) {
        const std::string name = deciding_name(placement, inherits);
        if (placement.level == 0) placement.collides = proxy_kind(name, naming);
        if (names_undrawn_proxy(name, naming) || (placement.collides && placement.role == Role::hidden))
            placement.role = Role::proxy;
    }
}

/// The copies of one level of an object. Each is all the placements under the node that has the name.
using LevelCopies = std::map<Index, std::vector<Placement*>>;

/// The levels of one object, by the number in their names.
using NamedLevels = std::map<std::optional<int>, LevelCopies>;

bool has_role(const LevelCopies& copies, Role role) {
    return std::ranges::any_of(
        copies, [&](const auto& copy) { return std::ranges::contains(copy.second, role, &Placement::role); });
}

struct NamedLevel {
    std::optional<int> number;
    std::uint64_t triangles = 0;
    std::vector<Placement*> placements;
    const LevelCopies* copies = nullptr;
};

/// The level's placements without those that stay hidden. A level that is hidden as a whole counts.
NamedLevel gather_level(const Document& document, std::optional<int> number, const LevelCopies& copies) {
    NamedLevel level{.number = number, .copies = &copies};
    const bool shows = has_role(copies, Role::drawn);
    for (const auto& [node, placements] : copies) {
        std::uint64_t triangles = 0;
        std::set<Index> counted_nodes;
        for (Placement* placement : placements) {
            if (shows && placement->role == Role::hidden) continue;
            if (counted_nodes.insert(placement->node).second) triangles += document.meshes[placement->mesh].triangles;
            level.placements.push_back(placement);
        }
        level.triangles = std::max(level.triangles, triangles);
    }
    return level;
}

/// Ties each copy of a level to a copy of the high level: that with the same parent, or else that in the same turn.
void tie_to_high_level(const LevelCopies& level, const LevelCopies& high, std::span<const Ancestry> ancestries) {
    std::map<Index, std::vector<Index>> high_by_parent;
    for (const auto& [node, placements] : high) high_by_parent[ancestries[node].parent].push_back(node);
    auto in_turn = high.begin();
    for (const auto& [node, placements] : level) {
        const std::vector<Index>& siblings = high_by_parent[ancestries[node].parent];
        for (Placement* placement : placements)
            placement->object = siblings.size() == 1 ? siblings.front() : in_turn->first;
        if (std::next(in_turn) != high.end()) ++in_turn;
    }
}

/// Gives each placement of one object its level of detail, with the most triangles as the high level.
void order_object(const Document& document, const NamedLevels& by_number, std::span<const Ancestry> ancestries) {
    if (std::ranges::none_of(by_number, [](const auto& level) { return has_role(level.second, Role::drawn); })) return;
    std::vector<NamedLevel> named;
    for (const auto& [number, copies] : by_number) named.push_back(gather_level(document, number, copies));
    std::ranges::stable_sort(named, std::greater(),
                             [](const NamedLevel& level) { return std::pair(level.triangles, level.number); });
    std::vector<std::optional<int>> numbers(named.size());
    std::ranges::transform(named, numbers.begin(), &NamedLevel::number);
    const std::vector<std::size_t> levels = levels_of(numbers);

    LevelSet authored;
    for (const std::size_t level : levels)
        if (level < level_count) authored.set(level);
    for (std::size_t i = 0; i < named.size(); ++i) {
        if (named.size() > 1) tie_to_high_level(*named[i].copies, *named.front().copies, ancestries);
        for (Placement* placement : named[i].placements) {
            placement->level = levels[i];
            placement->authored = authored;
            placement->role = levels[i] < level_count ? Role::drawn : Role::spare_level;
        }
    }
}

/// A placement's own name decides where it has other levels by that name, and otherwise the nearest group's does.
std::map<std::string, NamedLevels> gather_objects(const Document& document, const NamingRules& naming,
                                                  std::span<const Ancestry> ancestries,
                                                  std::vector<Placement>& placements) {
    std::vector<std::pair<Placement*, LodName>> candidates;
    std::map<std::string, std::set<std::optional<int>>> own_numbers;
    for (Placement& placement : placements) {
        if ((placement.role != Role::drawn && placement.role != Role::hidden) || placement.authored.count() > 1)
            continue;
        const LodName name = parse_lod_name(shortened(name_of(document, placement)), naming);
        own_numbers[name.object].insert(name.number);
        candidates.emplace_back(&placement, name);
    }
    std::map<std::string, NamedLevels> objects;
    for (auto& [placement, name] : candidates) {
        const Index group = ancestries[placement->node].level_group;
        const bool inherits = group != no_index && own_numbers[name.object].size() == 1;
        if (inherits) name = parse_lod_name(shortened(document.nodes[group].name), naming);
        objects[name.object][name.number][inherits ? group : placement->node].push_back(placement);
    }
    return objects;
}

}  // namespace

void assign_roles(const Document& document, const NamingRules& naming, std::vector<Placement>& placements) {
    // A file in which everything is hidden was exported for what it holds.
    if (std::ranges::none_of(placements, [&](const Placement& placement) {
            return placement.role == Role::drawn &&
                   !names_undrawn_proxy(shortened(name_of(document, placement)), naming);
        })) {
        for (Placement& placement : placements)
            if (placement.role == Role::hidden) placement.role = Role::drawn;
    }
    const std::vector<Ancestry> ancestries = ancestries_of(document, naming);
    mark_proxies(document, naming, ancestries, placements);
    for (const auto& [object, levels] : gather_objects(document, naming, ancestries, placements)) {
        const auto is_complete = [&](const auto& level) {
            return level.second.size() == levels.begin()->second.size() &&
                   !(has_role(level.second, Role::drawn) && has_role(level.second, Role::hidden));
        };
        if (std::ranges::all_of(levels, is_complete)) {
            order_object(document, levels, ancestries);
            continue;
        }
        // Some copies lack a level that others have, or are hidden. Their parents tell them apart.
        std::map<Index, NamedLevels> by_parent;
        for (const auto& [number, copies] : levels)
            for (const auto& copy : copies) by_parent[ancestries[copy.first].parent][number].insert(copy);
        for (const auto& [parent, siblings] : by_parent) order_object(document, siblings, ancestries);
    }
}

}  // namespace meshsmith::gltf
