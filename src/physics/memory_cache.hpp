#pragma once

#include <list>
#include <mutex>
#include <unordered_map>

#include "physics/cooked.hpp"

namespace meshsmith::physics {

/// Keeps what was used most recently, within a bound. Threads may share it.
class MemoryCache {
public:
    explicit MemoryCache(std::uint64_t max_bytes) : max_bytes_(max_bytes) {}

    /// Null if it is not kept.
    [[nodiscard]] std::shared_ptr<const Cooked> find(const std::string& key);
    void keep(const std::string& key, std::shared_ptr<const Cooked> cooked, std::uint64_t bytes);
    [[nodiscard]] std::uint64_t bytes() const;

private:
    struct Entry {
        std::string key;
        std::shared_ptr<const Cooked> cooked;
        std::uint64_t bytes = 0;
    };

    std::uint64_t max_bytes_;
    mutable std::mutex mutex_;
    std::list<Entry> newest_first_;
    std::unordered_map<std::string, std::list<Entry>::iterator> by_key_;
    std::uint64_t bytes_ = 0;
};

}  // namespace meshsmith::physics
