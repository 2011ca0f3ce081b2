#include "server/http/thread_pool.hpp"

#include "os/log.hpp"

namespace meshsmith::http {

ThreadPool::ThreadPool(std::size_t most_threads) : most_threads_(most_threads) {
    // With one from the start, work goes on even if the system refuses every other.
    threads_.emplace_back([this] { work(); });
}

ThreadPool::~ThreadPool() {
    {
        const std::scoped_lock lock(mutex_);
        is_ending_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::run(std::move_only_function<void()> job) {
    std::unique_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    if (busy_ + jobs_.size() > threads_.size() && threads_.size() < most_threads_) {
        try {
            threads_.emplace_back([this] { work(); });
        } catch (const std::system_error& error) {
            os::log(os::Level::warning, "thread_refused", {{"threads", threads_.size()}, {"reason", error.what()}});
        }
    }
    lock.unlock();
    changed_.notify_one();
}

void ThreadPool::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return is_ending_ || !jobs_.empty(); });
        if (jobs_.empty()) return;
        auto job = std::move(jobs_.front());
        jobs_.pop_front();
        ++busy_;
        lock.unlock();
        job();
        job = nullptr;
        lock.lock();
        --busy_;
    }
}

}  // namespace meshsmith::http
