#pragma once

#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith::import {

/// Corners, as places in a list of positions.
using Loop = std::vector<std::size_t>;

/// One loop that runs round the outline and, out and back along a cut, round each hole. Holes may wind either way.
[[nodiscard]] Loop join_holes(Loop outline, std::vector<Loop> holes, const std::vector<DVec3>& positions);

}  // namespace meshsmith::import
