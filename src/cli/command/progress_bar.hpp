#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace meshsmith::cli {

/// A bar on standard error, drawn only on a terminal and only once the work has proved long.
class ProgressBar {
public:
    explicit ProgressBar(std::size_t files);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    void set(std::size_t file, double done);

    /// Runs `work`, which may print, with the bar out of its way and no other such call running.
    void aside(const std::function<void()>& work);

private:
    void draw();
    void erase();

    std::mutex mutex_;
    std::condition_variable_any stopped_;
    std::vector<double> done_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    bool showing_ = false;
    std::jthread painter_;
};

}  // namespace meshsmith::cli
