#pragma once

#include <chrono>
#include <cstdint>

namespace meshsmith {

/// Says when to give up. Work that is cut short is thrown away, so the clock never shapes a result.
class Deadline {
public:
    /// The default deadline never passes.
    Deadline() = default;
    explicit Deadline(std::uint64_t milliseconds) : end_(Clock::now() + std::chrono::milliseconds(milliseconds)) {}

    [[nodiscard]] bool passed() const { return Clock::now() >= end_; }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point end_ = Clock::time_point::max();
};

}  // namespace meshsmith
