#pragma once

#include "base/json_view.hpp"
#include "mesh/model/geometry.hpp"
#include "meshsmith/prim.hpp"

namespace meshsmith::prim {

/// A prim as JSON gives it.
struct Description {
    PrimShape shape;       ///< The sculpt map is not loaded.
    std::string map_name;  ///< The name of the sculpt map's file, or empty if there is none.
    DVec3 scale{1};
    Findings warnings;
};

/// Checks keys, types and scale, and gives every fault at once. The shape's ranges are left to `unpack`.
[[nodiscard]] Result<Description> read_description(JsonView json);

/// A shape's packed integers, under the keys that a description has for them.
[[nodiscard]] Json json_of(const PrimShape& shape);

}  // namespace meshsmith::prim
