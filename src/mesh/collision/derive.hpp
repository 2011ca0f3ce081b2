#pragma once

#include "mesh/model/model.hpp"
#include "meshsmith/collision.hpp"
#include "meshsmith/options.hpp"

namespace meshsmith::collision {

/// What becomes of geometry outside the unit box. A mesh that meshsmith writes has none, but a viewer's can.
enum class Overhang { pressed_in, kept };

struct CollisionResult {
    CollisionSource source;
    Hull bounding_hull;  ///< One light hull round all of it, or empty if nothing collides.
    bool authored = false;
    Findings warnings;
};

/// The model's proxies, and what the options ask for of the surfaces that have none, for a prim of this scale. It is
/// always valid and within the limits: what had to change for that is a warning. Only the limits on time and memory
/// refuse.
[[nodiscard]] Result<CollisionResult> make_collision(const Model& model, const DVec3& scale, const Options& options,
                                                     const CollisionLimits& limits, Overhang overhang);

/// The refusal that `make_collision` would give for needing too much memory, if any.
[[nodiscard]] std::optional<Finding> check_memory(const Model& model, const Options& options,
                                                  const CollisionLimits& limits);

}  // namespace meshsmith::collision
