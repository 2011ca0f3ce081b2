#pragma once

#include "mesh/collision/floor_plan.hpp"

namespace meshsmith::collision {

/// A way between two obstacles that an avatar can walk: a doorway, a gate, a stretch of corridor or street.
struct Opening {
    std::array<Stance, 3> path;  ///< The stances before the opening, in its middle, and after it.
    std::vector<Stance> sides;   ///< Stances near the jambs, where there is room.
    Vec2 to_one_side{0};         ///< The vector from the opening's middle to one jamb.
};

/// Where an avatar can go in a model, in metres from the centre of its frame.
struct Walkways {
    std::vector<Opening> openings;  ///< The narrowest comes first.
    std::vector<Vec3> footings;     ///< Places to stand on the model, spread evenly.
    float area_of_a_footing = 0;
    std::vector<Stance> open_floor;  ///< Places to stand, on the ground too, that are well away from any wall.
    std::vector<Vec3> rooms;         ///< Points in the air under its ceilings.
};

[[nodiscard]] Walkways find_walkways(const TriangleMesh& mesh, const Frame& frame);

}  // namespace meshsmith::collision
