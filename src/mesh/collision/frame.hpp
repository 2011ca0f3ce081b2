#pragma once

#include <span>

#include "mesh/collision/polytope.hpp"
#include "meshsmith/collision.hpp"

namespace meshsmith::collision {

/// The thickness in metres that a flat hull is given, unless the model is so small that this would misshape it.
inline constexpr double sheet_thickness = 0.01;

/// The space that hulls are made in: the model's true proportions, centred, and one radius to the unit.
struct Frame {
    DVec3 center{0};      ///< The frame's origin in the unit box.
    DVec3 stretch{1};     ///< The scale from the unit box to the frame.
    float metre = 1;      ///< The length of one metre in the frame.
    Box bounds;           ///< The box that every hull stays inside.
    float thickness = 0;  ///< What a flat hull is thickened to.
    float flat_below = 0;

    [[nodiscard]] std::vector<Vec3> from_unit_box(std::span<const Vec3> points) const;
    [[nodiscard]] Vec3 to_unit_box(const Vec3& point) const { return DVec3(point) / stretch + center; }
};

/// The frame of a model with these bounds in the unit box, shown at `scale`. Hulls stay in the box if the model does.
[[nodiscard]] Frame frame_for(const Box& unit_bounds, const DVec3& scale);

}  // namespace meshsmith::collision
