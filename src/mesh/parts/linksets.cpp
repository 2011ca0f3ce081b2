#include "mesh/parts/linksets.hpp"

#include <functional>
#include <numeric>
#include <ranges>

namespace meshsmith::parts {
namespace {

bool can_be_linked(std::span<const Linkable> parts, std::span<const Index> members, const WorldLimits& world) {
    DBox centres;
    std::size_t prims = 0;
    for (const Index member : members) {
        centres.add(parts[member].position);
        prims += parts[member].prims;
    }
    return prims <= world.prims && std::ranges::all_of(members, [&](Index member) {
               return glm::distance(parts[member].position, centres.center()) <= world.spread / 2;
           });
}

/// Adds some parts to the first linkset that has room for them, or else starts another.
void add_together(std::span<const Linkable> parts, std::span<const Index> members, const WorldLimits& world,
                  std::vector<std::vector<Index>>& linksets) {
    for (std::vector<Index>& linkset : linksets) {
        linkset.append_range(members);
        if (can_be_linked(parts, linkset, world)) return;
        linkset.resize(linkset.size() - members.size());
    }
    linksets.emplace_back(std::from_range, members);
}

std::vector<std::vector<Index>> link_freely(std::span<const Linkable> parts, const WorldLimits& world) {
    const auto can_be_root = [&](Index part) { return !parts[part].moves && parts[part].is_solid; };
    std::vector<Index> all(parts.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<std::vector<Index>> linksets;
    if (can_be_linked(parts, all, world)) {
        linksets = {all};
    } else {
        // A part that cannot be a root stays with the nearest one that can.
        const std::vector<Index> roots(std::from_range, all | std::views::filter(can_be_root));
        std::vector<std::vector<Index>> families(parts.size());
        for (const Index root : roots) families[root] = {root};
        std::vector<Index> strays;
        for (const Index part : all | std::views::filter(std::not_fn(can_be_root))) {
            const auto distance = [&](Index root) { return glm::distance(parts[root].position, parts[part].position); };
            std::vector<Index>& family = roots.empty() ? strays : families[std::ranges::min(roots, {}, distance)];
            family.push_back(part);
            if (roots.empty() || can_be_linked(parts, family, world)) continue;
            family.pop_back();
            strays.push_back(part);
        }
        for (const Index root : roots) add_together(parts, families[root], world, linksets);
        for (const Index& stray : strays) add_together(parts, {&stray, 1}, world, linksets);
    }
    for (std::vector<Index>& linkset : linksets) {
        std::ranges::sort(linkset);
        const auto root = std::ranges::min_element(
            linkset, {}, [&](Index part) { return std::pair(parts[part].moves, !parts[part].is_solid); });
        std::rotate(linkset.begin(), root, std::next(root));
    }
    return linksets;
}

}  // namespace

std::vector<std::vector<Index>> link(std::span<const Linkable> parts, const WorldLimits& world) {
    std::vector<std::vector<Index>> linksets;
    for (Index first = 0, end = 0; first < parts.size(); first = end) {
        while (end < parts.size() && parts[end].linkset == parts[first].linkset) ++end;
        std::vector<Index> members(std::from_range, std::views::iota(first, end));
        if (parts[first].linkset && can_be_linked(parts, members, world)) {
            linksets.push_back(std::move(members));
            continue;
        }
        for (std::vector<Index>& linkset : link_freely(parts.subspan(first, end - first), world)) {
            for (Index& part : linkset) part += first;
            linksets.push_back(std::move(linkset));
        }
    }
    return linksets;
}

}  // namespace meshsmith::parts
