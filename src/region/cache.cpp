#include "region/cache.hpp"

namespace meshsmith::region {
namespace {

/// With an allowance for the bookkeeping, so that tiny answers are bounded too.
std::uint64_t cost_of(const Answer& answer) {
    return answer.body.bytes.size() + 1024;
}

}  // namespace

std::optional<Answer> Cache::find(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_path_.find(path);
    if (found == by_path_.end()) return std::nullopt;
    newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
    return found->second->second;
}

void Cache::keep(const std::string& path, const Answer& answer) {
    const std::scoped_lock lock(mutex_);
    erase(path);
    if (cost_of(answer) > most_bytes_) return;
    while (bytes_ + cost_of(answer) > most_bytes_) erase(newest_first_.back().first);
    newest_first_.emplace_front(path, answer);
    by_path_[path] = newest_first_.begin();
    bytes_ += cost_of(answer);
}

void Cache::drop(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    erase(path);
}

std::uint64_t Cache::bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
}

void Cache::erase(const std::string& path) {
    const auto found = by_path_.find(path);
    if (found == by_path_.end()) return;
    bytes_ -= cost_of(found->second->second);
    newest_first_.erase(found->second);
    by_path_.erase(found);
}

std::shared_ptr<void> Cache::claim(const std::string& path) {
    std::unique_lock lock(mutex_);
    const auto [entry, is_new] = claimed_.insert(path);
    lock.unlock();
    if (!is_new) return nullptr;
    return {this, [entry](Cache* cache) {
                const std::scoped_lock ending(cache->mutex_);
                cache->claimed_.erase(entry);
                cache->claim_ended_.notify_all();
            }};
}

void Cache::await_claimant(const std::string& path) {
    std::unique_lock lock(mutex_);
    claim_ended_.wait(lock, [&] { return !claimed_.contains(path); });
}

}  // namespace meshsmith::region
