#include "cli/command/progress_bar.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

#include <unistd.h>

#include "base/text.hpp"

namespace meshsmith::cli {

using namespace std::chrono_literals;

ProgressBar::ProgressBar(std::size_t files) : done_(files) {
    if (!isatty(STDERR_FILENO)) return;
    painter_ = std::jthread([this](const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        for (auto pause = 300ms; !stopped_.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
             pause = 100ms)
            draw();
    });
}

ProgressBar::~ProgressBar() {
    painter_ = {};
    erase();
}

void ProgressBar::set(std::size_t file, double done) {
    const std::scoped_lock lock(mutex_);
    done_[file] = done;
}

void ProgressBar::aside(const std::function<void()>& work) {
    const std::scoped_lock lock(mutex_);
    erase();
    work();
}

void ProgressBar::draw() {
    constexpr std::size_t width = 24;
    const double done = std::accumulate(done_.begin(), done_.end(), 0.0) / static_cast<double>(done_.size());
    const auto filled = static_cast<std::size_t>(done * width);
    const auto seconds =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_).count();
    const std::string files =
        done_.size() > 1 ? concat("  ", std::ranges::count(done_, 1.0), "/", done_.size(), " files") : "";
    std::fputs(concat("\r[", std::string(filled, '#'), std::string(width - filled, '.'), "] ",
                      static_cast<int>(done * 100), "%", files, "  ", seconds, " s\x1b[K")
                   .c_str(),
               stderr);
    showing_ = true;
}

void ProgressBar::erase() {
    if (showing_) std::fputs("\r\x1b[K", stderr);
    showing_ = false;
}

}  // namespace meshsmith::cli
