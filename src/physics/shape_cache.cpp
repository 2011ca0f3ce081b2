#include <atomic>

#include "base/lru_cache.hpp"
#include "physics/disk_cache.hpp"
#include "physics/linkset.hpp"

namespace meshsmith::physics {

StaticShape::StaticShape(std::shared_ptr<const PreparedShape> prepared) : prepared_(std::move(prepared)) {}

DynamicShape::DynamicShape(std::shared_ptr<const PreparedShape> prepared) : prepared_(std::move(prepared)) {}

double DynamicShape::volume() const {
    return prepared_->solid->volume;
}

glm::dvec3 DynamicShape::center_of_mass() const {
    return prepared_->solid->center;
}

StaticShape DynamicShape::as_static() const {
    PreparedShape fixed = *prepared_;
    fixed.solid.reset();
    return StaticShape(std::make_shared<const PreparedShape>(std::move(fixed)));
}

struct ShapeCache::State {
    explicit State(const CacheOptions& options) : limits(options.limits), memory(options.memory_bytes) {
        if (!options.folder.empty()) disk.emplace(options.folder, options.disk_bytes);
    }

    std::shared_ptr<const Cooked> remember(const std::string& key, Cooked cooked, ByteView saved) {
        // Loaded colliders are about the size of saved ones, but for their allocations and the entry's own.
        const std::uint64_t bytes = saved.size() + 256 * (cooked.size() + 1);
        return memory.keep(key, std::make_shared<const Cooked>(std::move(cooked)), bytes);
    }

    Result<std::shared_ptr<const Cooked>> find_or_cook(const Geometry& geometry, const CpuLimit& time_limit) {
        const std::string key = cache_key(geometry, limits);
        if (auto kept = memory.find(key)) {
            ++memory_hits;
            return *std::move(kept);
        }
        const auto entry = disk ? disk->read(key) : std::unexpected(DiskCache::Miss::absent);
        if (auto loaded = entry ? load_cooked(*entry) : std::nullopt) {
            ++disk_hits;
            return remember(key, *std::move(loaded), *entry);
        }

        auto cooked = cook(geometry, limits, time_limit);
        if (!cooked) return std::unexpected(std::move(cooked).error());
        ++(!entry && entry.error() == DiskCache::Miss::absent ? misses : rebuilt);
        const Bytes saved = save_cooked(*cooked);
        if (disk) disk->write(key, saved);
        return remember(key, *std::move(cooked), saved);
    }

    Result<std::shared_ptr<const PreparedShape>> prepare(std::span<const Part> parts, Motion motion) {
        return prepare_linkset(parts, motion, limits, std::bind_front(&State::find_or_cook, this));
    }

    CollisionLimits limits;
    LruCache<std::string, std::shared_ptr<const Cooked>> memory;
    std::optional<DiskCache> disk;
    std::atomic<std::uint64_t> memory_hits;
    std::atomic<std::uint64_t> disk_hits;
    std::atomic<std::uint64_t> misses;
    std::atomic<std::uint64_t> rebuilt;
};

ShapeCache::ShapeCache(const CacheOptions& options) : state_(std::make_unique<State>(options)) {}

ShapeCache::~ShapeCache() = default;

Result<StaticShape> ShapeCache::prepare_static(const std::vector<StaticPart>& parts) {
    std::vector<Part> chosen;
    chosen.reserve(parts.size());
    for (const StaticPart& part : parts) {
        const CollisionSource& source = part.source;
        const ShapeKind kind = static_kind(source, part.pose.scale);
        const TriangleMesh* mesh = kind == ShapeKind::trimesh ? &source.mesh : nullptr;
        chosen.push_back({.kind = kind, .geometry = {.convex = &source.convex, .mesh = mesh}, .pose = part.pose});
    }
    return state_->prepare(chosen, Motion::fixed).transform([](const auto& shape) { return StaticShape(shape); });
}

Result<DynamicShape> ShapeCache::prepare_dynamic(const std::vector<DynamicPart>& parts) {
    std::vector<Part> chosen;
    chosen.reserve(parts.size());
    for (const DynamicPart& part : parts) {
        const ConvexShape& source = part.source;
        chosen.push_back(
            {.kind = dynamic_kind(source, part.pose.scale), .geometry = {.convex = &source}, .pose = part.pose});
    }
    return state_->prepare(chosen, Motion::dynamic).transform([](const auto& shape) { return DynamicShape(shape); });
}

CacheStatus ShapeCache::status() const {
    return {.memory_hits = state_->memory_hits,
            .disk_hits = state_->disk_hits,
            .misses = state_->misses,
            .rebuilt = state_->rebuilt,
            .memory_bytes = state_->memory.bytes(),
            .disk_bytes = state_->disk ? state_->disk->bytes() : 0,
            .disk_problem = state_->disk ? state_->disk->problem() : ""};
}

}  // namespace meshsmith::physics
