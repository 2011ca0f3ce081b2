#pragma once

#include "physics/cpu_limit.hpp"
#include "physics/engine.hpp"

namespace meshsmith::physics {

/// What a part needs cooked: the mesh if there is one, and otherwise the hulls.
struct Geometry {
    const ConvexShape* convex = nullptr;
    const TriangleMesh* mesh = nullptr;

    auto operator<=>(const Geometry&) const = default;
};

/// An engine's tolerances are absolute, so each collider is cooked in a box of its own, however small it is.
struct CookedCollider {
    engine::SharedCollider collider;
    ReferenceBox box;  ///< Where the collider's own box is in the source's unit box.
    Solid solid;       ///< The volume and moments in the collider's own box. A triangle mesh has none.
};

/// A source in the engine's form, for any scale.
using Cooked = std::vector<CookedCollider>;

/// A SHA-256 of all that decides what `cook` gives, whether it refuses included.
[[nodiscard]] std::string cache_key(const Geometry& geometry, const CollisionLimits& limits);

[[nodiscard]] std::uint64_t bytes_to_cook(const Geometry& geometry);

/// Checks the geometry against the limits, and then cooks it into the engine's form.
[[nodiscard]] Result<Cooked> cook(const Geometry& geometry, const CollisionLimits& limits, const CpuLimit& time_limit);

[[nodiscard]] Finding timed_out(const CollisionLimits& limits);

[[nodiscard]] Bytes save_cooked(const Cooked& cooked);
/// Reads what `save_cooked` wrote. The caller must have verified a checksum, since the engine trusts the bytes.
[[nodiscard]] std::optional<Cooked> load_cooked(ByteView saved);

}  // namespace meshsmith::physics
