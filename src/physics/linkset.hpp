#pragma once

#include "physics/cooked.hpp"

namespace meshsmith::physics {

struct PreparedShape {
    std::shared_ptr<const engine::Shape> shape;  ///< Its origin is the solid's centre, if there is a solid.
    std::optional<Solid> solid;                  ///< This is absent for a static shape.
    glm::dvec3 center{0};                        ///< The origin of the engine's shape, in the body's frame.
};

enum class Motion { fixed, dynamic };

struct Part {
    ShapeKind kind{};
    Geometry geometry;
    Pose pose;
};

using CookedSupply = std::function<Result<std::shared_ptr<const Cooked>>(const Geometry&, const CpuLimit&)>;

/// Checks the parts against the limits, asks once for each distinct geometry, and joins them into one shape.
[[nodiscard]] Result<std::shared_ptr<const PreparedShape>> prepare_linkset(std::span<const Part> parts, Motion motion,
                                                                           const CollisionLimits& limits,
                                                                           const CookedSupply& supply);

}  // namespace meshsmith::physics
