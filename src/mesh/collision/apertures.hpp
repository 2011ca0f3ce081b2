#pragma once

#include "mesh/collision/walkways.hpp"

namespace meshsmith::collision {

/// The radius in metres of the balls that mark out an aperture.
inline constexpr float aperture_ball_radius = 0.12F;

/// A hole through a wall: a doorway, an arch or a window without glass. Lengths are metres.
struct Aperture {
    Vec3 middle{0};
    std::vector<Vec3> rim;  ///< The centres of balls that almost touch its jambs, lintel and sill.
    float height = 0;
};

/// The apertures beside the walkways, tallest first.
[[nodiscard]] std::vector<Aperture> find_apertures(const FloorPlan& plan, const Walkways& walkways);

}  // namespace meshsmith::collision
