#pragma once

#include <span>

#include "mesh/collision/polytope.hpp"
#include "meshsmith/collision.hpp"

namespace meshsmith::collision {

/// What a sheet is given, in metres, unless the model is so small that this would misshape it.
inline constexpr double sheet_thickness = 0.01;

/// The space that hulls are made in: the model's true proportions, centred, and one radius to the unit.
struct Frame {
    DVec3 center{0};      ///< In the unit box.
    DVec3 stretch{1};     ///< From the unit box's lengths to these.
    float metre = 1;      ///< How long one is here.
    Box bounds;           ///< No hull leaves them.
    float thickness = 0;  ///< What a flat hull is thickened to.
    float flat_below = 0;

    [[nodiscard]] std::vector<Vec3> from_unit_box(std::span<const Vec3> points) const;
    [[nodiscard]] Vec3 to_unit_box(const Vec3& point) const { return DVec3(point) / stretch + center; }
};

/// For a model with these bounds in the unit box, shown at `scale`. Its hulls stay in the box if the model does.
[[nodiscard]] Frame frame_for(const Box& unit_bounds, const DVec3& scale);

}  // namespace meshsmith::collision
