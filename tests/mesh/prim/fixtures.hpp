#pragma once

#include <functional>

#include "mesh/model/picture.hpp"
#include "mesh/model/surface.hpp"
#include "meshsmith/prim.hpp"

namespace meshsmith::testing {

[[nodiscard]] PrimShape plain_cylinder();
[[nodiscard]] PrimShape plain_sphere();
/// With `profile_curve` 1 it is a tube, and with 3 a ring.
[[nodiscard]] PrimShape plain_torus(std::uint8_t profile_curve = 0);

/// `point_at` is given a pixel's column and its row from the top, and gives a point of the unit box.
[[nodiscard]] Picture sculpt_map(PixelSize size, const std::function<DVec3(double, double)>& point_at);
[[nodiscard]] PrimShape sculpt_of(std::uint8_t sculpt_type, Bytes map);

/// Any of the seven types, with each parameter plain, at an end of its range, or anywhere in it.
/// Hollow, radius offset and skew may be past the limits that other parameters set them.
[[nodiscard]] PrimShape random_prim(unsigned seed);

[[nodiscard]] Surface surface_of(const PrimFace& face, const Vec3& scale = Vec3(1));
[[nodiscard]] Surface whole_prim(const PrimShape& shape, const Vec3& scale = Vec3(1), std::size_t level = 0);

}  // namespace meshsmith::testing
