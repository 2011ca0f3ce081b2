#pragma once

#include <vector>

#include "mesh/prim/profile.hpp"

namespace meshsmith::prim {

/// Where the profile stands at one point of the path.
struct Frame {
    double t = 0;
    DVec3 origin{0};
    DVec3 x{0};  ///< The profile's axes, scaled and twisted. Either may have no length.
    DVec3 y{0};
    DVec3 forward{0};  ///< The unit direction of the path.

    /// Where a point of the profile stands, rounded to a grid that floats hold exactly, so that seams and poles meet.
    [[nodiscard]] Vec3 place(const DVec2& point) const;
};

struct Path {
    std::vector<Frame> frames;
    bool capped = true;
};

[[nodiscard]] Path path_of(const Parameters& parameters, float detail);

}  // namespace meshsmith::prim
