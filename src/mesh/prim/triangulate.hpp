#pragma once

#include <span>

#include "mesh/prim/profile.hpp"

namespace meshsmith::prim {

/// Fills a counter-clockwise loop, using every point. It takes cubic time, so it is for dozens of points.
/// Where the loop crosses itself, as a legal hole can make it do, as little area as possible faces backwards.
[[nodiscard]] std::vector<Triangle> triangulate(std::span<const DVec2> loop);

[[nodiscard]] inline double signed_area(const DVec2& a, const DVec2& b, const DVec2& c) {
    return ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2;
}

}  // namespace meshsmith::prim
