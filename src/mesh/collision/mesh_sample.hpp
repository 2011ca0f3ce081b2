#pragma once

#include "mesh/collision/fragment.hpp"

namespace meshsmith::collision {

/// A few hundred of a fragment's own triangles and points: enough to try cuts on, however dense the fragment.
struct MeshSample {
    TriangleMesh mesh;
    std::vector<Vec3> areas;  ///< The area vector of each triangle.
    std::vector<Vec3> dots;   ///< Points that stand for the triangles that are too small to keep.
    Vec3 dot_spacing{0};
    float area = 0;  ///< The area of the whole fragment.
};

[[nodiscard]] MeshSample sample_mesh(const Fragment& fragment);

/// The points of the sample behind a cut and in front of it, and the area of its triangles that are wholly so.
struct Halves {
    std::array<std::vector<Vec3>, 2> points;
    std::array<float, 2> areas{};
};

[[nodiscard]] Halves halves_of(const MeshSample& sample, const Cut& cut);

}  // namespace meshsmith::collision
