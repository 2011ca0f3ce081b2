#pragma once

#include <array>
#include <span>

#include <glm/ext/matrix_double3x3.hpp>

#include "meshsmith/scale.hpp"

namespace meshsmith::physics {

/// How a shape's volume is laid out. It is worked out here in doubles, so that every engine agrees on a centre of
/// mass, and a pebble's inertia is not taken for zero.
struct Solid {
    double volume = 0;
    glm::dvec3 center{0};
    glm::dmat3 covariance{0};  ///< The covariance of the solid's points, about its centre.
};

using Corners = std::array<glm::dvec3, 3>;

/// These two fill the unit box.
[[nodiscard]] Solid solid_box();
[[nodiscard]] Solid solid_ball();

/// The solid inside the closed surface of a hull in the unit box. One too flat to measure still gets a little volume.
[[nodiscard]] Solid solid_within(std::span<const Corners> surface);

[[nodiscard]] Solid posed(const Solid& solid, const Pose& pose);

/// The union of some solids, which must have some volume between them.
[[nodiscard]] Solid combined(std::span<const Solid> solids);

/// The inertia tensor for each kilogram, about the solid's centre.
[[nodiscard]] glm::dmat3 inertia_of(const Solid& solid);

}  // namespace meshsmith::physics
