#include <algorithm>

#include "base/parallel.hpp"
#include "mesh/collision/stages.hpp"
#include "mesh/collision/triangles.hpp"

namespace meshsmith::collision {
namespace {

using Children = std::optional<std::array<Fragment, 2>>;

/// The penalty under which a fragment is not cut. Where hulls are dear, its halves may still join others for nothing.
float harmless_in(const Clearance& clearance, const Budget& budget) {
    return budget.is_rough ? clearance.hull_price / 10 : clearance.hull_price;
}

Children children_of(const Fragment& fragment, const Clearance& clearance) {
    const std::optional<Cut> cut = best_cut(fragment, clearance);
    if (!cut) return std::nullopt;
    std::array<TriangleMesh, 2> halves = split(fragment.mesh, *cut);
    if (halves[0].triangles.empty() || halves[1].triangles.empty()) return std::nullopt;
    return std::array{make_fragment(std::move(halves[0]), clearance), make_fragment(std::move(halves[1]), clearance)};
}

}  // namespace

std::vector<Fragment> first_fragments(TriangleMesh mesh, const Clearance& clearance, const Budget& budget) {
    const std::size_t most_apart = 3 * budget.hulls / 2;
    std::vector<TriangleMesh> components = components_of(std::exchange(mesh, {}), most_apart);
    std::vector<Fragment> tried(std::min(components.size(), most_apart));
    parallel_for(tried.size(), [&](std::size_t i) { tried[i] = make_fragment(std::move(components[i]), clearance); });

    std::vector<Fragment> fragments;
    TriangleMesh rest = components.size() > most_apart ? std::move(components.back()) : TriangleMesh{};
    for (Fragment& fragment : tried) {
        if (fragment.penalty.total() <= harmless_in(clearance, budget)) {
            fragments.push_back(std::move(fragment));
        } else {
            append(rest, std::exchange(fragment.mesh, {}));
        }
    }
    if (!rest.triangles.empty()) fragments.push_back(make_fragment(std::move(rest), clearance));
    return fragments;
}

void cut_fragments(std::vector<Fragment>& fragments, const Clearance& clearance, const Budget& budget,
                   WorkLimit& work) {
    // Cuts are chosen one at a time, so many are wasted. Merging takes those back, and keeps the rest.
    const std::size_t most_cuts = 3 * budget.hulls + 24;
    const std::size_t most_cuts_for_openings = 3 * budget.hulls_for_openings;
    // A fixed number at once, so that the result does not depend on the threads.
    constexpr std::size_t batch = 6;

    std::vector<Fragment> finished;
    for (std::size_t cuts = 0; !work.passed();) {
        const auto urgency = [&](const Fragment& fragment) {
            if (cuts < most_cuts && fragment.penalty.total() > harmless_in(clearance, budget))
                return fragment.penalty.total();
            return cuts < most_cuts_for_openings ? fragment.penalty.shut : 0;
        };
        std::ranges::stable_sort(fragments, {}, urgency);
        std::size_t count = 0;
        while (count < std::min(batch, fragments.size()) &&
               urgency(fragments[fragments.size() - 1 - count]) > urgency(fragments.back()) / 4)
            ++count;
        if (count == 0) break;
        cuts += count;

        const std::size_t first = fragments.size() - count;
        for (std::size_t i = first; i < fragments.size(); ++i) {
            work.count_cut_search();
            work.count_pass(fragments[i].mesh.triangles.size());
        }
        std::vector<Children> children(count);
        parallel_for(count, [&](std::size_t i) { children[i] = children_of(fragments[first + i], clearance); });
        for (std::size_t i = 0; i < count; ++i)
            if (!children[i]) finished.push_back(std::move(fragments[first + i]));
        fragments.resize(first);
        for (Children& pair : children)
            for (std::size_t half = 0; pair && half < 2; ++half) fragments.push_back(std::move((*pair)[half]));
    }
    std::ranges::move(finished, std::back_inserter(fragments));
}

}  // namespace meshsmith::collision
