#pragma once

#include "mesh/collision/free_space.hpp"
#include "mesh/collision/walkways.hpp"

namespace meshsmith::collision {

/// Probes that were listed place by place, so that a box round each run of them lets a shape pass most of them by.
struct Balls {
    std::vector<Probe> probes;
    std::vector<Box> runs;
};

/// All that a model's hulls should leave clear, and what a hull and a vertex are worth beside it.
struct Clearance {
    FreeSpace air;
    std::vector<Opening> openings;
    Balls passages;  ///< An avatar in each opening and on open floor, as balls. To touch one shuts a way.
    Balls comforts;  ///< Balls just above floors and beside jambs. They weigh by how deep a hull reaches.
    float metre = 1;
    float vertex_price = 0;
    float hull_price = 0;
};

/// The mesh is in the frame's space, and `whole` is its hull.
[[nodiscard]] Clearance clearance_of(const TriangleMesh& mesh, const Polytope& whole, const Frame& frame, float thrift);

/// A hull's volume does a little harm wherever it is, which decides what is too fine for the grid of air.
inline constexpr float harm_of_swelling = 0.05F;

/// What a hull takes that it should not.
struct Harm {
    float fill = 0;
    float shut = 0;  ///< The weight of the passages that it touches.

    [[nodiscard]] float total() const { return fill + shut; }
};

[[nodiscard]] Harm harm_of(const Polytope& shape, const Clearance& clearance);

/// Probes that stand for that harm, so that any part of the shape can be weighed quickly.
[[nodiscard]] std::vector<Probe> sample_harm(const Polytope& shape, const Clearance& clearance);

/// The middles of the openings that no avatar can pass, however it steps up or aside.
[[nodiscard]] std::vector<Vec3> closed_openings(std::span<const Polytope> hulls, const Clearance& clearance);

}  // namespace meshsmith::collision
