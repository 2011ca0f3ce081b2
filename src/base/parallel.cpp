#include "base/parallel.hpp"

#include <algorithm>
#include <future>

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace meshsmith {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
    if (count == 1) {
        work(0);
        return;
    }
#ifdef __SANITIZE_THREAD__
    // ThreadSanitizer cannot see how oneTBB hands work over, so it is shown the same work on a plain thread.
    const auto every_other = [&](std::size_t first) {
        for (std::size_t i = first; i < count; i += 2) work(i);
    };
    auto odd = std::async(std::launch::async, every_other, 1);
    every_other(0);
    odd.get();
#else
    // Isolation stops a waiting thread from starting unrelated work, such as the next file of a
    // batch, on top of the memory and the locks that it holds.
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, work, tbb::simple_partitioner()); });
#endif
}

void run_together(const std::vector<std::function<void()>>& jobs) {
    parallel_for(jobs.size(), [&](std::size_t job) { jobs[job](); });
}

std::size_t thread_count() {
    return tbb::this_task_arena::max_concurrency();
}

void with_threads(unsigned threads, const std::function<void()>& work) {
    const auto cores = static_cast<unsigned>(tbb::info::default_concurrency());
    tbb::task_arena(static_cast<int>(threads == 0 ? cores : std::min(threads, cores))).execute(work);
}

}  // namespace meshsmith
