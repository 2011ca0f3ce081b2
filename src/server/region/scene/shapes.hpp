#pragma once

#include "server/region/scene/library.hpp"
#include "server/region/scene/simulation.hpp"

/// From an object and its holdings to the shape of its body.
namespace meshsmith::scene {

/// By their keys.
using Leases = std::map<std::string, Library::Lease>;

/// Its upload, or its shape.
[[nodiscard]] Want own_want(const Prim& prim);

/// On every upload and shape that it is made of.
[[nodiscard]] Leases lease_assets(Library& library, const Object& object);

/// What one prim collides as.
struct Collider {
    Library::Held holding;  ///< Null if the prim does not collide.
    std::shared_ptr<const CollisionSource> source;
};

struct Build {
    Readiness readiness = Readiness::preparing;
    Json refusals;
    Leases leases;                    ///< On collision that is in another mode than its upload's.
    std::vector<Collider> colliders;  ///< For each prim, once it is ready.
    std::optional<Shape> shape;       ///< A phantom has none.
    std::size_t hulls = 0;
    std::vector<double> weights;  ///< Each prim's physics weight.
};

/// It is still preparing if some collision is not held yet, which has then been asked for.
[[nodiscard]] Build build_shape(const Object& object, Library& library, physics::ShapeCache& cache);

}  // namespace meshsmith::scene
