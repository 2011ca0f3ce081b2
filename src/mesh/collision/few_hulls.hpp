#pragma once

#include "mesh/collision/frame.hpp"

/// Quick, rough hulls for things that an avatar only bumps into. Everything is in the frame's space.
namespace meshsmith::collision {

/// The limits on a rough fit.
struct Allowance {
    std::size_t hulls = 1;
    std::size_t hull_vertices = 8;       ///< It must be at least 8.
    std::size_t hulls_and_vertices = 9;  ///< It must be at least 9.
};

/// A box round the points if they nearly fill it, and otherwise a hull with no more vertices than it needs.
[[nodiscard]] Polytope rough_hull(std::span<const Vec3> points, const Frame& frame, std::size_t most_vertices);

/// One rough hull, or up to four if they leave out much of its volume, as a chair's seat and back do.
[[nodiscard]] std::vector<Polytope> few_hulls(const TriangleMesh& mesh, const Frame& frame, const Allowance& allowance);

/// The rough hull of a moving part. If it is a leaf, such as a door, its handles and hinges are left out.
[[nodiscard]] Polytope leaf_hull(const TriangleMesh& mesh, const Frame& frame, std::size_t most_vertices);

}  // namespace meshsmith::collision
