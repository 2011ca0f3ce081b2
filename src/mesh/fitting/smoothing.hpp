#pragma once

#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith::fitting {

/// Draws the values at two vertices together.
struct Spring {
    Index one = 0;
    Index other = 0;
    double stiffness = 0;  ///< Positive.
};

/// The pull of a vertex that keeps its target exactly.
inline constexpr double pinned = std::numeric_limits<double>::infinity();

/// Finds the values that minimise the sum of `stiffness * (one - other)^2` and `pull * (value - target)^2`.
/// Each lies between the least target and the greatest.
class Smoother {
public:
    /// There is a positive pull for each vertex.
    Smoother(std::span<const Spring> springs, std::vector<double> pulls);

    [[nodiscard]] std::vector<float> smoothed(std::vector<float> targets) const;

private:
    [[nodiscard]] std::vector<double> forces(const std::vector<double>& shifts) const;

    std::vector<Index> free_;        ///< The vertices that are not pinned. The unknowns are in this order.
    std::vector<double> diagonal_;   ///< For each unknown, its pull and the stiffness of all its springs.
    std::vector<Spring> couplings_;  ///< The springs between two unknowns.
    std::vector<Spring> loads_;      ///< Each unknown's springs, from it to a vertex.
};

}  // namespace meshsmith::fitting
