#include "server/http/body_buffer.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace meshsmith::http {

BodyBuffer::~BodyBuffer() {
    total_ -= size_;
    std::free(data_);
}

std::span<std::uint8_t> BodyBuffer::room() {
    if (size_ == capacity_ && size_ < most_bytes_) {
        // Unlike a vector, realloc clears nothing, and can move a large block without copying it.
        const std::size_t capacity = std::min(most_bytes_, std::max<std::size_t>(4 * size_, 64 << 10));
        void* grown = std::realloc(data_, capacity);
        if (!grown) throw std::bad_alloc();
        data_ = static_cast<std::uint8_t*>(grown);
        capacity_ = capacity;
    }
    return {data_ + size_, capacity_ - size_};
}

void BodyBuffer::commit(std::size_t bytes) {
    size_ += bytes;
    total_ += bytes;
}

void BodyBuffer::append(ByteView bytes) {
    while (!bytes.empty() && size_ < most_bytes_) {
        const auto free = room();
        const std::size_t count = std::min(free.size(), bytes.size());
        std::memcpy(free.data(), bytes.data(), count);
        commit(count);
        bytes = bytes.subspan(count);
    }
}

Body BodyBuffer::take() {
    const ByteView bytes(data_, size_);
    return {.owner = std::shared_ptr<void>(std::exchange(data_, nullptr), std::free), .bytes = bytes};
}

}  // namespace meshsmith::http
