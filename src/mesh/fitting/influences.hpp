#pragma once

#include "mesh/model/skin.hpp"

/// Keeps weights on Bento's joints within a viewer's limits.
namespace meshsmith::fitting {

/// Keeps the `most` heaviest joints. A joint's weight fades to nothing as another overtakes it, so the result is as
/// smooth across a surface as the input, and a plain cut would leave a step. Some weight must be positive.
[[nodiscard]] Influences limited(std::vector<Influence> weights, std::size_t most);

/// For each joint, itself if it is among the `most` with the greatest totals, and otherwise the nearest of those.
[[nodiscard]] std::vector<Index> joints_within_budget(std::span<const double> totals, std::size_t most);

}  // namespace meshsmith::fitting
