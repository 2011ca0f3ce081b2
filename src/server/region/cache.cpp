#include "server/region/cache.hpp"

namespace meshsmith::region {
namespace {

/// With an allowance for the bookkeeping, so that tiny answers are bounded too.
std::uint64_t cost_of(const Answer& answer) {
    return answer.body.bytes.size() + 1024;
}

}  // namespace

std::optional<Answer> Cache::find(const std::string& path) {
    return answers_.find(path);
}

void Cache::keep(const std::string& path, const Answer& answer) {
    answers_.replace(path, answer, cost_of(answer));
}

void Cache::drop(const std::string& path) {
    answers_.drop(path);
}

std::uint64_t Cache::bytes() const {
    return answers_.bytes();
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
