#pragma once

#include "mesh/model/surface.hpp"

namespace meshsmith::prim {

/// Vertices row by row. Seen from outside, columns run to the right and rows upwards.
struct Grid {
    Index columns = 0;
    std::vector<Vec3> positions;
    std::vector<Vec2> uvs;
    bool has_poles = false;  ///< A border that is drawn to a point is smooth there, unlike a cone's tip.
};

/// Makes two triangles of each quad, folded as the viewer folds them, and shaded smooth across borders that meet.
[[nodiscard]] Surface surface_of(Grid grid);

/// Removes the triangles that have no area, and the vertices that only they use.
[[nodiscard]] Surface without_empty_triangles(Surface surface);

}  // namespace meshsmith::prim
