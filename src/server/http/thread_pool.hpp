#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace meshsmith::http {

/// Threads for work that may block. Another is made whenever none is free, up to a limit; then work waits its turn.
class ThreadPool {
public:
    explicit ThreadPool(std::size_t most_threads);
    ~ThreadPool();  ///< Finishes all work first.

    /// The job must not throw.
    void run(std::move_only_function<void()> job);

private:
    void work();

    std::size_t most_threads_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::move_only_function<void()>> jobs_;
    std::vector<std::thread> threads_;
    std::size_t busy_ = 0;
    bool is_ending_ = false;
};

}  // namespace meshsmith::http
