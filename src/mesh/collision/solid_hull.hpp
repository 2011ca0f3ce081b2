#pragma once

#include "mesh/collision/frame.hpp"

namespace meshsmith::collision {

/// Whether `thickened` would change the shape.
[[nodiscard]] bool is_flat(const Polytope& shape, const Frame& frame);

/// Makes a sheet a slab, a line a rod and a point a grain, each of the frame's thickness.
[[nodiscard]] Polytope thickened(Polytope shape, const Frame& frame);

[[nodiscard]] Hull in_unit_box(const Polytope& shape, const Frame& frame);

/// A valid hull round one or more points of the unit box. It is their true hull if that has volume and at most
/// `max_vertices`, which must be 8 or more. Otherwise it is thickened, or coarsened outwards.
[[nodiscard]] Hull solid_hull(std::span<const Vec3> points, const Frame& frame, std::size_t max_vertices);

/// The hull that `solid_hull` starts from. It is exact unless that would have far too many vertices.
struct InitialHull {
    Polytope shape;
    bool is_exact = false;
};

/// These are `solid_hull` in two steps, for a caller that inspects the first hull. The points are in the frame.
[[nodiscard]] InitialHull initial_hull(std::span<const Vec3> placed, std::size_t max_vertices);
[[nodiscard]] Hull solid_hull(InitialHull initial, const Frame& frame, std::size_t max_vertices);

/// A box-shaped hull that fills the frame's bounds.
[[nodiscard]] Hull box_hull(const Frame& frame);

}  // namespace meshsmith::collision
