#include "mesh/fitting/influences.hpp"

#include <algorithm>

#include "mesh/rig/skeleton.hpp"

namespace meshsmith::fitting {
namespace {

/// A viewer raises any lighter weight to this.
constexpr float least_weight = 0.001F;

/// How many bones lie between two joints. A collision volume moves as its bone does, and the mSpine bones rarely move.
int bones_between(Index one, Index other) {
    int bones = 0;
    while (one != other && one != no_index && other != no_index) {
        Index& later = one > other ? one : other;
        const rig::BentoJoint& joint = rig::bento()[later];
        bones += joint.kind == rig::Kind::bone && !joint.name.starts_with("mSpine") ? 1 : 0;
        later = joint.parent;
    }
    return bones;
}

std::vector<Influence> summed_by_joint(std::vector<Influence> weights) {
    std::ranges::stable_sort(weights, {}, &Influence::joint);
    std::vector<Influence> sums;
    for (const Influence& one : weights) {
        if (sums.empty() || sums.back().joint != one.joint) sums.push_back({.joint = one.joint});
        sums.back().weight += one.weight;
    }
    return sums;
}

}  // namespace

Influences limited(std::vector<Influence> weights, std::size_t most) {
    weights = summed_by_joint(std::move(weights));
    std::erase_if(weights, [](const Influence& one) { return one.weight < least_weight; });
    std::ranges::stable_sort(weights, std::greater(), &Influence::weight);
    if (weights.size() <= most || weights.front().weight == weights[most].weight) return heaviest(weights, most).kept;

    // Every joint gives up as much as the heaviest that is left out, and that goes to the kept joints that move most
    // like it. So a shin's weight passes to its own thigh, and not to the other leg.
    const float cut = weights[most].weight;
    std::vector<Influence> kept(weights.begin(), weights.begin() + static_cast<std::ptrdiff_t>(most));
    for (Influence& one : kept) one.weight -= cut;
    std::vector<float> claims(most);
    for (const Influence& giver : weights) {
        float total = 0;
        for (std::size_t i = 0; i < most; ++i) {
            const auto apart = static_cast<float>(1 + bones_between(giver.joint, weights[i].joint));
            claims[i] = (weights[i].weight - cut) / (apart * apart);
            total += claims[i];
        }
        for (std::size_t i = 0; i < most; ++i) kept[i].weight += std::min(giver.weight, cut) * claims[i] / total;
    }
    std::erase_if(kept, [](const Influence& one) { return one.weight < least_weight; });
    return heaviest(kept, most).kept;
}

std::vector<Index> joints_within_budget(std::span<const double> totals, std::size_t most) {
    std::vector<Index> kept;
    for (Index joint = 0; joint < totals.size(); ++joint)
        if (totals[joint] > 0) kept.push_back(joint);
    std::ranges::stable_sort(kept, std::greater(), [&](Index joint) { return totals[joint]; });
    kept.resize(std::min(kept.size(), std::max<std::size_t>(most, 1)));
    std::vector<Index> targets;
    targets.reserve(totals.size());
    for (Index joint = 0; joint < totals.size(); ++joint)
        targets.push_back(kept.empty() || std::ranges::contains(kept, joint)
                              ? joint
                              : std::ranges::min(kept, {}, [&](Index other) { return bones_between(joint, other); }));
    return targets;
}

}  // namespace meshsmith::fitting
