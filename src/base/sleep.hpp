#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace meshsmith {

/// Sleeps for `length` and returns true, or returns false as soon as a stop is requested.
inline bool sleep_unless_stopped(std::chrono::steady_clock::duration length, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    return !std::condition_variable_any().wait_for(lock, stop, length, [&] { return stop.stop_requested(); });
}

}  // namespace meshsmith
