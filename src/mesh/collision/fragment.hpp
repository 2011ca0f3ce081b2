#pragma once

#include "mesh/collision/clearance.hpp"

namespace meshsmith::collision {

/// Some of a model's surface, in its frame's space, and the hull that stands for it.
struct Fragment {
    TriangleMesh mesh;
    Polytope hull;
    Penalty penalty;
};

/// How far the surface may stick out of a fragment's hull.
[[nodiscard]] float tolerance_in(const Clearance& clearance);

[[nodiscard]] Fragment make_fragment(TriangleMesh mesh, const Clearance& clearance);

/// A cutting plane, and the distance within which a point counts as lying on it.
struct Cut {
    Plane plane;
    float slack = 0;
};

enum class Side { back, front, both };

/// A triangle that lies in the plane goes with the solid behind it, so that a cut along a wall's
/// face takes the wall and leaves no skin.
template <typename FacesFront>
[[nodiscard]] Side side_of(const std::array<float, 3>& heights, float slack, const FacesFront& faces_front) {
    const bool above = heights[0] > slack || heights[1] > slack || heights[2] > slack;
    const bool below = heights[0] < -slack || heights[1] < -slack || heights[2] < -slack;
    if (above && below) return Side::both;
    if (above || below) return above ? Side::front : Side::back;
    return faces_front() ? Side::back : Side::front;
}

/// What lies behind the plane and what lies in front, with the triangles that cross it divided.
[[nodiscard]] std::array<TriangleMesh, 2> split(const TriangleMesh& mesh, const Cut& cut);

}  // namespace meshsmith::collision
