#pragma once

#include "mesh/parts/parts.hpp"

namespace meshsmith::parts {

/// Moves the fine detail of large fixed parts into smaller prims, where that lowers land impact: a viewer charges for
/// each triangle by the area from which it can be seen, and that grows with the square of its prim's radius.
///
/// No triangle is cut. Every mesh of `division` keeps its index and its box, so that it can keep the collision of all
/// that it held, and the new ones follow. Gives nothing if no part is worth splitting.
[[nodiscard]] std::optional<Division> split_for_cost(const Division& division, const Options& options,
                                                     std::size_t most_prims);

}  // namespace meshsmith::parts
