#pragma once

#include "mesh/collision/piece.hpp"

namespace meshsmith::collision {

/// A few hundred of a piece's own triangles and points: enough to try cuts on, however dense the piece.
struct Sketch {
    TriangleMesh mesh;
    std::vector<Vec3> areas;  ///< The area vector of each triangle.
    std::vector<Vec3> dots;   ///< Points that stand for the triangles that are too small to keep.
    Vec3 dot_spacing{0};
    float area = 0;  ///< The area of the whole piece.
};

[[nodiscard]] Sketch sketch_of(const Piece& piece);

/// The points of the sketch behind a cut and in front of it, and the area of its triangles that are wholly so.
struct Halves {
    std::array<std::vector<Vec3>, 2> points;
    std::array<float, 2> areas{};
};

[[nodiscard]] Halves halves_of(const Sketch& sketch, const Cut& cut);

}  // namespace meshsmith::collision
