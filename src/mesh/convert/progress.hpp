#pragma once

#include <algorithm>
#include <mutex>

#include "meshsmith/convert.hpp"

namespace meshsmith {

/// Adds up the shares of the work that jobs on several threads have finished.
class ProgressMeter {
public:
    explicit ProgressMeter(const Progress& listener) : listener_(listener) {}

    void add(double share) {
        const std::scoped_lock lock(mutex_);
        done_ = std::min(done_ + share, 1.0);
        if (listener_) listener_(done_);
    }

private:
    const Progress& listener_;
    std::mutex mutex_;
    double done_ = 0;
};

}  // namespace meshsmith
