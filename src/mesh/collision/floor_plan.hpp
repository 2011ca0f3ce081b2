#pragma once

#include <optional>

#include <glm/ext/vector_int2.hpp>

#include "mesh/collision/frame.hpp"

namespace meshsmith::collision {

/// The avatar that openings are kept for: an upright capsule, in metres.
inline constexpr float avatar_radius = 0.3F;
inline constexpr float avatar_height = 1.9F;
inline constexpr float avatar_step = 0.3F;

/// Clear air from a floor to a ceiling.
struct Gap {
    float floor = 0;
    float ceiling = 0;
    bool seems_solid = false;  ///< More of the faces above it look up than down, as they do inside a solid.
};

/// A model as columns of the gaps that an avatar might stand in, with the ground under its lowest point.
/// Lengths are metres. Whatever touches a column counts as filling it, so what fits here fits the model.
struct FloorPlan {
    static constexpr float open_sky = 1e9F;

    Vec2 origin{0};  ///< The corner of the first column.
    float cell = 0;
    glm::ivec2 size{0};
    float ground = 0;
    std::vector<Index> starts;  ///< The index in `gaps` of each column's lowest gap, and last the total.
    std::vector<Gap> gaps;

    [[nodiscard]] Vec2 center_of(const glm::ivec2& column) const { return origin + (Vec2(column) + 0.5F) * cell; }

    /// The gap of a column that holds all from `low` to `high`, or `no_index`.
    [[nodiscard]] Index gap_holding(const glm::ivec2& column, float low, float high) const {
        if (column.x < 0 || column.y < 0 || column.x >= size.x || column.y >= size.y) return no_index;
        const std::size_t at = column.x + size.x * column.y;
        for (Index gap = starts[at]; gap < starts[at + 1] && gaps[gap].floor <= low; ++gap)
            if (gaps[gap].ceiling >= high) return gap;
        return no_index;
    }
};

[[nodiscard]] FloorPlan floor_plan_of(const TriangleMesh& mesh, const Frame& frame);

/// Where an avatar stands, and how much higher it could be.
struct Stance {
    Vec3 foot{0};
    float headroom = 0;
};

/// Where an avatar stands if it is set down within a step of `near`, or nothing if it does not fit there.
[[nodiscard]] std::optional<Stance> stance_at(const FloorPlan& plan, const Vec3& near);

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
