#pragma once

#include "mesh/collision/floor_plan.hpp"
#include "mesh/collision/free_space.hpp"

namespace meshsmith::collision {

/// Spherical probes, listed with neighbours together. A box round each run lets a hull skip most of them.
struct ProbeList {
    std::vector<Probe> probes;
    std::vector<Box> runs;
};

/// The space that a model's hulls should leave clear, and the price of a hull and of a vertex in the same units.
struct Clearance {
    FreeSpace air;
    std::vector<Opening> openings;
    ProbeList
        passages;  ///< Spheres that stand for an avatar in each opening and on open floor. Touching one blocks it.
    ProbeList
        margins;  ///< Spheres just above floors and beside jambs. Their penalty grows with a hull's depth in them.
    float metre = 1;
    float vertex_price = 0;
    float hull_price = 0;
};

/// Finds the space to keep clear round a mesh, which is in the frame's space. `whole` is the mesh's convex hull.
[[nodiscard]] Clearance clearance_of(const TriangleMesh& mesh, const Polytope& whole, const Frame& frame,
                                     float price_factor);

/// The small penalty for each unit of a hull's volume, which settles details too fine for the grid of air.
inline constexpr float penalty_per_volume = 0.05F;

/// The penalty of a hull for the space that it fills but should leave clear.
struct Penalty {
    float fill = 0;
    float shut = 0;  ///< The total weight of the passages that the hull blocks.

    [[nodiscard]] float total() const { return fill + shut; }
};

[[nodiscard]] Penalty penalty_of(const Polytope& shape, const Clearance& clearance);

/// Weighted probes that approximate a shape's penalty, so that any part of the shape can be scored quickly.
[[nodiscard]] std::vector<Probe> sample_penalty(const Polytope& shape, const Clearance& clearance);

/// The middles of the openings that no avatar can pass, however it steps up or aside.
[[nodiscard]] std::vector<Vec3> closed_openings(std::span<const Polytope> hulls, const Clearance& clearance);

}  // namespace meshsmith::collision
