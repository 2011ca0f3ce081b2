#pragma once

#include "mesh/collision/derive.hpp"
#include "mesh/convert/manifest.hpp"
#include "mesh/parts/parts.hpp"

namespace meshsmith {

/// The collision of a model that has been divided into parts.
struct PartsCollision {
    std::vector<collision::CollisionResult> meshes;  ///< Each mesh's own, in its own box.
    collision::CollisionResult whole;  ///< All the parts at rest, in the model's box, with all their warnings.
    double weight = 0;                 ///< The physics weight, summed over the parts.
};

[[nodiscard]] Result<PartsCollision> collide_parts(const parts::Division& division, const ModelSize& size,
                                                   const Options& options, const CollisionLimits& limits);

}  // namespace meshsmith
