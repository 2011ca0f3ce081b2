#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "base/lru_cache.hpp"
#include "server/region/grid_client/client.hpp"

namespace meshsmith::region {

struct CachedResource : Resource {
    protocol::Time confirmed = 0;  ///< When the grid last said that it was current.
};

/// Keeps the grid's resources by their paths, and the scene's files by their SHA-256. The least recently used make
/// room. Any threads may share it.
class Cache : private LruCache<std::string, CachedResource> {
public:
    using LruCache::bytes;
    using LruCache::drop;
    using LruCache::find;
    using LruCache::LruCache;

    void keep(const std::string& path, const CachedResource& resource);

    /// Claims the right to be the one who asks the grid for a path. It is refused while another has it.
    [[nodiscard]] Permit claim(const std::string& path);
    void await_claimant(const std::string& path);

private:
    std::mutex claims_mutex_;
    std::set<std::string> claimed_;
    std::condition_variable claim_ended_;
};

}  // namespace meshsmith::region
