#include "mesh/convert/frontier.hpp"

#include <bit>

namespace meshsmith {
namespace {

/// Numbers costs in steps of about 1%, by the leading bits of a float. Only the very cheapest is in step 0.
std::size_t step_of_cost(double above_cheapest) {
    constexpr float least = 1.0F / 16;
    const auto leading_bits = [](float value) { return std::bit_cast<std::uint32_t>(value) >> 17; };
    return above_cheapest <= 0 ? 0 : 1 + leading_bits(static_cast<float>(above_cheapest) + least) - leading_bits(least);
}

}  // namespace

Frontier::Frontier(std::span<const std::vector<Tradeoff>> lists) {
    for (const std::vector<Tradeoff>& list : lists) add(list);
}

void Frontier::add(const std::vector<Tradeoff>& list) {
    std::vector<Index> options(std::from_range, std::views::iota(Index{0}, static_cast<Index>(list.size())));
    std::ranges::stable_sort(options, {}, [&](Index option) { return list[option].cost; });
    const double cheapest = totals_.front().cost + list[options.front()].cost;

    std::vector<std::pair<Tradeoff, Step>> best;
    for (double least_loss = std::numeric_limits<double>::infinity(); const Index option : options) {
        if (list[option].loss >= least_loss) continue;
        least_loss = list[option].loss;
        for (Index before = 0; before < totals_.size(); ++before) {
            const Tradeoff sum{.cost = totals_[before].cost + list[option].cost,
                               .loss = totals_[before].loss + list[option].loss};
            const std::size_t step = step_of_cost(sum.cost - cheapest);
            if (step >= best.size()) best.resize(step + 1);
            if (best[step].second.before == no_index || sum.loss < best[step].first.loss)
                best[step] = {sum, {.before = before, .option = option}};
        }
    }
    totals_.clear();
    steps_.emplace_back();
    for (const auto& [total, step] : best) {
        if (step.before == no_index || (!totals_.empty() && total.loss >= totals_.back().loss)) continue;
        totals_.push_back(total);
        steps_.back().push_back(step);
    }
}

std::vector<Index> Frontier::options_of(std::size_t total) const {
    std::vector<Index> options(steps_.size());
    for (std::size_t list = steps_.size(); list-- > 0;) {
        options[list] = steps_[list][total].option;
        total = steps_[list][total].before;
    }
    return options;
}

}  // namespace meshsmith
