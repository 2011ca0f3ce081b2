#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>

namespace meshsmith {

/// Keeps values within a bound on their bytes, and drops the least recently used to make room. A value over the whole
/// bound is not kept. Threads may share it. Values are copied under its lock, so that should be cheap.
template <typename Key, typename Value>
class LruCache {
public:
    explicit LruCache(std::uint64_t max_bytes) : max_bytes_(max_bytes) {}

    [[nodiscard]] std::optional<Value> find(const Key& key) {
        const std::scoped_lock lock(mutex_);
        const auto place = places_.find(key);
        if (place == places_.end()) return std::nullopt;
        newest_first_.splice(newest_first_.begin(), newest_first_, place->second);
        return place->second->value;
    }

    /// Stores and returns a value. If the key has one already, that stays and is returned, so racing threads agree.
    Value keep(const Key& key, Value value, std::uint64_t bytes) {
        const std::scoped_lock lock(mutex_);
        if (const auto place = places_.find(key); place != places_.end()) return place->second->value;
        add(key, value, bytes);
        return value;
    }

    /// Stores a value in place of the key's earlier one, which goes even if the new one is too large to keep.
    void replace(const Key& key, const Value& value, std::uint64_t bytes) {
        const std::scoped_lock lock(mutex_);
        erase(key);
        add(key, value, bytes);
    }

    void drop(const Key& key) {
        const std::scoped_lock lock(mutex_);
        erase(key);
    }

    [[nodiscard]] std::uint64_t bytes() const {
        const std::scoped_lock lock(mutex_);
        return bytes_;
    }

private:
    struct Entry {
        Key key;
        Value value;
        std::uint64_t bytes = 0;
    };

    void add(const Key& key, const Value& value, std::uint64_t bytes) {
        if (bytes > max_bytes_) return;
        while (bytes > max_bytes_ - bytes_) erase(newest_first_.back().key);
        // Spliced in last, so that running out of memory leaves the list and the map in step.
        std::list<Entry> added;
        added.emplace_back(key, value, bytes);
        places_.emplace(key, added.begin());
        newest_first_.splice(newest_first_.begin(), added);
        bytes_ += bytes;
    }

    void erase(const Key& key) {
        const auto place = places_.find(key);
        if (place == places_.end()) return;
        bytes_ -= place->second->bytes;
        newest_first_.erase(place->second);
        places_.erase(place);
    }

    std::uint64_t max_bytes_;
    mutable std::mutex mutex_;
    std::uint64_t bytes_ = 0;
    std::list<Entry> newest_first_;
    std::map<Key, typename std::list<Entry>::iterator> places_;
};

}  // namespace meshsmith
