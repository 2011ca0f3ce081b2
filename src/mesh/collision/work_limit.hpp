#pragma once

#include <cstdint>

namespace meshsmith::collision {

/// Says when to give up. Steps are counted, each at about the processor time that it takes, so a busy or slow machine
/// refuses nothing that an idle one accepts. Work that is cut short is thrown away.
class WorkLimit {
public:
    explicit WorkLimit(std::uint64_t milliseconds) : microseconds_left_(1000 * static_cast<double>(milliseconds)) {}

    /// Counts one pass that sorts, divides or encloses this many triangles or points.
    void count_pass(std::size_t items) { microseconds_left_ -= 20 + 0.25 * static_cast<double>(items); }
    void count_cut_search() { microseconds_left_ -= 2000; }
    void count_union() { microseconds_left_ -= 1000; }

    [[nodiscard]] bool passed() const { return microseconds_left_ < 0; }

private:
    double microseconds_left_;
};

}  // namespace meshsmith::collision
