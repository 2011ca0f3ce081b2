#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace meshsmith::grid {

/// Wakes the threads of this process that wait for a change in the database. Other processes cannot wake them, so they
/// also look five times a second.
class Notifier {
public:
    /// Call it once the change is committed.
    void notify() {
        const std::scoped_lock lock(mutex_);
        ++changes_;
        changed_.notify_all();
    }

    /// Calls `is_done` at once and after each change, until it returns true or the time is up.
    void wait(std::chrono::milliseconds longest, const std::function<bool()>& is_done) {
        const auto deadline = std::chrono::steady_clock::now() + longest;
        const std::shared_ptr<void> waiting = waiters_;
        for (std::uint64_t seen = changes_; !is_done() && std::chrono::steady_clock::now() < deadline;
             seen = changes_) {
            std::unique_lock lock(mutex_);
            changed_.wait_for(lock, std::chrono::milliseconds(200), [&] { return changes_ != seen; });
        }
    }

    [[nodiscard]] bool has_waiters() const { return waiters_.use_count() > 1; }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<std::uint64_t> changes_ = 0;
    std::shared_ptr<void> waiters_ = std::make_shared<int>();  ///< Each waiting thread holds a copy.
};

}  // namespace meshsmith::grid
