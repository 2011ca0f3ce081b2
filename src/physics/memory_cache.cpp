#include "physics/memory_cache.hpp"

namespace meshsmith::physics {

std::shared_ptr<const Cooked> MemoryCache::find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return nullptr;
    newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
    return found->second->cooked;
}

void MemoryCache::keep(const std::string& key, std::shared_ptr<const Cooked> cooked, std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (bytes > max_bytes_ || by_key_.contains(key)) return;
    newest_first_.push_front({.key = key, .cooked = std::move(cooked), .bytes = bytes});
    by_key_.emplace(key, newest_first_.begin());
    bytes_ += bytes;
    while (bytes_ > max_bytes_) {
        bytes_ -= newest_first_.back().bytes;
        by_key_.erase(newest_first_.back().key);
        newest_first_.pop_back();
    }
}

std::uint64_t MemoryCache::bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
}

}  // namespace meshsmith::physics
