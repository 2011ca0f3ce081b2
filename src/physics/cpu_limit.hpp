#pragma once

#include <cstdint>
#include <ctime>

namespace meshsmith::physics {

/// Says when to give up. It counts the processor time of the thread that made it, which alone may ask, so a busy
/// machine refuses nothing that an idle one accepts. Work that is cut short is thrown away.
class CpuLimit {
public:
    explicit CpuLimit(std::uint64_t milliseconds) : end_(milliseconds_used() + static_cast<double>(milliseconds)) {}

    [[nodiscard]] bool passed() const { return milliseconds_used() >= end_; }

private:
    [[nodiscard]] static double milliseconds_used() {
        timespec used{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
        return static_cast<double>(used.tv_sec) * 1e3 + static_cast<double>(used.tv_nsec) / 1e6;
    }

    double end_;
};

}  // namespace meshsmith::physics
