#pragma once

#include "mesh/baking/batch.hpp"

namespace meshsmith::baking {

/// Joined triangles that all face along one axis, and do not hide each other from it.
struct Chart {
    int direction = 0;  ///< Twice the number of the axis, and 1 more if they face down it.
    std::vector<Index> triangles;

    /// Where a point lies as seen from the front, with the second coordinate downward.
    [[nodiscard]] DVec2 projected(const Vec3& point) const {
        return {point[(direction / 2 + 1) % 3] * (direction % 2 == 0 ? 1.0F : -1.0F), -point[(direction / 2 + 2) % 3]};
    }
};

/// Divides a batch into few charts, since each border is a seam that its lower levels must keep. Where its colour
/// changes sharply there is a border too, and if it `has_maps`, also where its UVs do.
[[nodiscard]] std::vector<Chart> charts_of(const Batch& batch, bool has_maps);

}  // namespace meshsmith::baking
