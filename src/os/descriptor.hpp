#pragma once

#include <limits>
#include <optional>
#include <utility>

#include "meshsmith/bytes.hpp"

namespace meshsmith::os {

/// An open file or socket, which is closed when this object is destroyed. On failure, `errno` says why.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
    ~Descriptor() { close(); }

    explicit operator bool() const { return number_ >= 0; }
    [[nodiscard]] int get() const { return number_; }
    int release() { return std::exchange(number_, -1); }
    void close();

    [[nodiscard]] bool write_all(ByteView bytes) const;
    /// Reads a regular file from its start, up to `most` bytes.
    [[nodiscard]] std::optional<Bytes> read_all(std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) const;

private:
    int number_;
};

}  // namespace meshsmith::os
