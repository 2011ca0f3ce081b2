#pragma once

#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"
#include "mesh/prim/parameters.hpp"

namespace meshsmith::prim {

/// A regular polygon, or half of one.
struct Polygon {
    int sides = 4;
    double phase = 0;  ///< The angle of the first corner, in turns.
    double span = 1;   ///< The angle that the polygon covers, in turns.
    double size = 1;
    bool round = false;  ///< It stands for a curve, so it is shaded smooth.

    /// The point at `t`, which runs from 0 to 1, evenly along each edge.
    [[nodiscard]] DVec2 at(double t) const;
};

/// The distance from the centre to a corner. The viewer enlarges polygons of few sides, so that they fill the unit box.
[[nodiscard]] double corner_radius(int sides);

struct ProfilePoint {
    DVec2 position{0};
    double t = 0;  ///< The point's parameter along its polygon.
    double u = 0;  ///< The texture coordinate across the face.
};

/// Points that are shaded as one smooth surface, with the solid on their left.
using Strip = std::vector<ProfilePoint>;

/// The cross-section. Its strips, in the order outer, end cut, inner and begin cut, make one loop.
struct Profile {
    Polygon outline;
    Polygon hole;              ///< Its size is 0 if the profile is solid.
    std::vector<Strip> outer;  ///< Each of these strips is a face.
    std::vector<Strip> inner;  ///< These strips together are one face.
    std::vector<Strip> cuts;   ///< None, or the begin face and the end face.
};

/// How many extra points go on each straight edge.
[[nodiscard]] int split_count(const Parameters& parameters, float detail);

[[nodiscard]] Profile profile_of(const Parameters& parameters, float detail);

/// The profile's boundary, counter-clockwise. A hole is reached along a seam whose ends appear twice.
[[nodiscard]] std::vector<DVec2> boundary_of(const Profile& profile);

/// Fills a counter-clockwise loop, using every point. It takes cubic time, so it is for dozens of points.
/// Where the loop crosses itself, as a legal hole can make it do, as little area as possible faces backwards.
[[nodiscard]] std::vector<Triangle> triangulate(std::span<const DVec2> loop);

[[nodiscard]] inline double signed_area(const DVec2& a, const DVec2& b, const DVec2& c) {
    return ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2;
}

}  // namespace meshsmith::prim
