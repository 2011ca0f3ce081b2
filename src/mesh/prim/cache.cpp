#include "base/hash.hpp"
#include "base/lru_cache.hpp"
#include "mesh/prim/collision.hpp"

namespace meshsmith {
namespace {

/// A cache key holds the parameters themselves, since short hashes of them collide on ordinary prims.
struct Key {
    prim::Parameters parameters;
    std::string map_hash;

    auto operator<=>(const Key&) const = default;
};

std::uint64_t bytes_in(const CollisionSource& source) {
    constexpr std::uint64_t bookkeeping = 512;
    std::uint64_t bytes = bookkeeping + source.mesh.positions.capacity() * sizeof(glm::vec3) +
                          source.mesh.triangles.capacity() * sizeof(source.mesh.triangles[0]);
    for (const Hull& hull : source.convex.hulls) bytes += sizeof(Hull) + hull.capacity() * sizeof(glm::vec3);
    return bytes;
}

/// Unpacks the shape for `derive`. The warnings from that belong to this one shape, and not to all that equal it.
template <typename Derive>
Result<PrimCollision> with_parameters(const PrimShape& shape, const Derive& derive) {
    Findings adjustments;
    Result<PrimCollision> collision = prim::unpack(shape, adjustments).and_then(derive);
    if (collision) collision->warnings.insert_range(collision->warnings.begin(), adjustments);
    return collision;
}

}  // namespace

struct PrimCache::State {
    State(std::uint64_t max_bytes, Policy chosen) : known(max_bytes), policy(std::move(chosen)) {}

    LruCache<Key, PrimCollision> known;
    Policy policy;
};

PrimCache::PrimCache(std::uint64_t max_bytes, Policy policy)
    : state_(std::make_unique<State>(max_bytes, std::move(policy))) {}

PrimCache::~PrimCache() = default;

Result<PrimCollision> PrimCache::collision(const PrimShape& shape) {
    return with_parameters(shape, [&](const prim::Parameters& parameters) -> Result<PrimCollision> {
        const Key key{.parameters = parameters, .map_hash = shape.sculpt_map.empty() ? "" : sha256(shape.sculpt_map)};
        if (auto known = state_->known.find(key)) return std::move(*known);
        // Outside the lock, so that a new shape never delays the known ones.
        return prim::collision_of(parameters, shape.sculpt_map, state_->policy).transform([&](PrimCollision made) {
            const std::uint64_t bytes = bytes_in(*made.source);
            return state_->known.keep(key, std::move(made), bytes);
        });
    });
}

Result<PrimCollision> prim_collision(const PrimShape& shape, const Policy& policy) {
    return with_parameters(shape, [&](const prim::Parameters& parameters) {
        return prim::collision_of(parameters, shape.sculpt_map, policy);
    });
}

}  // namespace meshsmith
