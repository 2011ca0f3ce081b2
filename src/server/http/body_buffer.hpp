#pragma once

#include <atomic>
#include <span>

#include "os/http/message.hpp"

namespace meshsmith::http {

/// A request's body as it arrives. It takes memory in step with what has come, whatever length was claimed,
/// and is counted in the server's total for as long as it lives.
class BodyBuffer {
public:
    BodyBuffer(std::atomic<std::uint64_t>& total, std::uint64_t most_bytes) : total_(total), most_bytes_(most_bytes) {}
    BodyBuffer(const BodyBuffer&) = delete;
    BodyBuffer& operator=(const BodyBuffer&) = delete;
    ~BodyBuffer();

    [[nodiscard]] std::size_t size() const { return size_; }

    /// The space for the next bytes, which `commit` then counts. It is empty only once the body has `most_bytes`.
    [[nodiscard]] std::span<std::uint8_t> room();
    void commit(std::size_t bytes);
    void append(ByteView bytes);

    [[nodiscard]] Body take();

private:
    std::atomic<std::uint64_t>& total_;
    std::uint64_t most_bytes_;
    std::uint8_t* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

}  // namespace meshsmith::http
