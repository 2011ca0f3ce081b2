#include "server/region/cache.hpp"

namespace meshsmith::region {

void Cache::keep(const std::string& path, const CachedResource& resource) {
    // Counting the bookkeeping bounds the number of tiny resources too.
    constexpr std::uint64_t bookkeeping_bytes = 1024;
    replace(path, resource, resource.body.bytes.size() + bookkeeping_bytes);
}

Permit Cache::claim(const std::string& path) {
    std::unique_lock lock(claims_mutex_);
    const auto [entry, is_new] = claimed_.insert(path);
    lock.unlock();
    if (!is_new) return nullptr;
    return {this, [entry](Cache* cache) {
                const std::scoped_lock ending(cache->claims_mutex_);
                cache->claimed_.erase(entry);
                cache->claim_ended_.notify_all();
            }};
}

void Cache::await_claimant(const std::string& path) {
    std::unique_lock lock(claims_mutex_);
    claim_ended_.wait(lock, [&] { return !claimed_.contains(path); });
}

}  // namespace meshsmith::region
