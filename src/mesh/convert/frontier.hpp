#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith {

struct Tradeoff {
    double cost = 0;
    double loss = 0;
};

/// The least total loss at each total cost, where one option is taken from each of several lists.
/// It is the multiple-choice knapsack problem. Totals within about 1% in cost are merged, so the work is bounded.
class Frontier {
public:
    /// No list may be empty.
    explicit Frontier(std::span<const std::vector<Tradeoff>> lists);

    /// The totals that no other beats in both cost and loss, the cheapest first.
    [[nodiscard]] const std::vector<Tradeoff>& totals() const { return totals_; }

    /// The option of each list that makes up one of the totals.
    [[nodiscard]] std::vector<Index> options_of(std::size_t total) const;

private:
    struct Step {
        Index before = no_index;  ///< The total, over the earlier lists, that it adds to.
        Index option = 0;
    };

    void add(const std::vector<Tradeoff>& list);

    std::vector<Tradeoff> totals_{Tradeoff{}};
    std::vector<std::vector<Step>> steps_;
};

}  // namespace meshsmith
