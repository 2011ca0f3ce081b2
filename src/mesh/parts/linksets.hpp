#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"
#include "mesh/model/world.hpp"

namespace meshsmith::parts {

/// What decides which linkset a part can be in, and whether it can be the root.
struct Linkable {
    DVec3 position{0};
    std::size_t prims = 1;
    bool moves = false;
    bool is_solid = false;
    std::optional<Index> linkset;  ///< The one that the file puts it in. Parts that have the same one are neighbours.
};

/// Deals parts out to as few linksets as the world's limits allow. Each list has the indices of its parts, with the
/// root first, which is fixed and solid if any of them is. A linkset that the file states
/// stays as it is, unless it is over those limits.
[[nodiscard]] std::vector<std::vector<Index>> link(std::span<const Linkable> parts, const WorldLimits& world);

}  // namespace meshsmith::parts
