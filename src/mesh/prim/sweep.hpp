#pragma once

#include "mesh/model/surface.hpp"
#include "mesh/prim/parameters.hpp"

namespace meshsmith::prim {

enum class Role { top, outer, inner, bottom, begin_cut, end_cut };

struct Face {
    Role role{};
    Surface surface;
};

/// The profile swept along the path, in the order of the viewer's face numbers.
[[nodiscard]] std::vector<Face> sweep(const Parameters& parameters, float detail);

/// The same shape without split edges, if they change nothing because every quad is flat.
[[nodiscard]] Parameters without_needless_splits(const Parameters& parameters, float detail);

}  // namespace meshsmith::prim
