#include <list>
#include <map>
#include <mutex>

#include "core/hash.hpp"
#include "prim/collision.hpp"

namespace meshsmith {
namespace {

/// The parameters themselves, since short hashes of them collide on ordinary prims.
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
    struct Entry {
        Key key;
        PrimCollision collision;
    };

    std::uint64_t max_bytes = 0;
    Policy policy;

    std::mutex mutex;
    std::uint64_t bytes = 0;
    std::list<Entry> entries;  ///< The most recently used first.
    std::map<Key, std::list<Entry>::iterator> places;

    std::optional<PrimCollision> find(const Key& key) {
        const std::scoped_lock lock(mutex);
        const auto place = places.find(key);
        if (place == places.end()) return std::nullopt;
        entries.splice(entries.begin(), entries, place->second);
        return place->second->collision;
    }

    /// Gives what another thread has kept meanwhile, if one has.
    PrimCollision keep(const Key& key, PrimCollision collision) {
        const std::uint64_t size = bytes_in(*collision.source);
        if (size > max_bytes) return collision;
        std::list<Entry> added{{.key = key, .collision = collision}};
        const std::scoped_lock lock(mutex);
        if (const auto [place, is_new] = places.try_emplace(key, added.begin()); !is_new)
            return place->second->collision;
        entries.splice(entries.begin(), added);
        for (bytes += size; bytes > max_bytes; entries.pop_back()) {
            bytes -= bytes_in(*entries.back().collision.source);
            places.erase(entries.back().key);
        }
        return collision;
    }
};

PrimCache::PrimCache(std::uint64_t max_bytes, Policy policy)
    : state_(std::make_unique<State>(max_bytes, std::move(policy))) {}

PrimCache::~PrimCache() = default;

Result<PrimCollision> PrimCache::collision(const PrimShape& shape) {
    return with_parameters(shape, [&](const prim::Parameters& parameters) -> Result<PrimCollision> {
        const Key key{.parameters = parameters, .map_hash = shape.sculpt_map.empty() ? "" : sha256(shape.sculpt_map)};
        if (auto known = state_->find(key)) return std::move(*known);
        // Outside the lock, so that a new shape never delays the known ones.
        return prim::collision_of(parameters, shape.sculpt_map, state_->policy).transform([&](PrimCollision made) {
            return state_->keep(key, std::move(made));
        });
    });
}

Result<PrimCollision> prim_collision(const PrimShape& shape, const Policy& policy) {
    return with_parameters(shape, [&](const prim::Parameters& parameters) {
        return prim::collision_of(parameters, shape.sculpt_map, policy);
    });
}

}  // namespace meshsmith
