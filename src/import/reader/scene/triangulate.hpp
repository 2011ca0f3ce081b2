#pragma once

#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith::import {

/// Fills a polygon, which may be concave or touch itself, with triangles that wind as it does. They are added to
/// `triangles`, with the polygon's corners numbered from `first`.
void triangulate(std::span<const DVec3> polygon, Index first, std::vector<Triangle>& triangles);

}  // namespace meshsmith::import
