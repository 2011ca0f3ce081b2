#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace meshsmith {

/// Calls `work(0)` to `work(count - 1)` on any free cores. Each call should write only its own
/// result, which keeps the outcome independent of the number of threads.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

/// Runs independent jobs side by side. List the longest first.
void run_together(const std::vector<std::function<void()>>& jobs);

/// How many threads parallel work may use here.
[[nodiscard]] std::size_t thread_count();

/// Runs `work`, and all the parallel work it starts, on at most `threads` threads; 0 is every core.
void with_threads(unsigned threads, const std::function<void()>& work);

}  // namespace meshsmith
