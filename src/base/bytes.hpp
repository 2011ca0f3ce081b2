#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <string_view>

#include "meshsmith/bytes.hpp"

namespace meshsmith {

static_assert(std::endian::native == std::endian::little, "arrays are copied to and from little-endian files");

[[nodiscard]] inline ByteView bytes_of(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

template <typename T>
[[nodiscard]] ByteView bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)};
}

[[nodiscard]] inline std::string_view text_of(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A sub-range of `bytes`, or nothing if it would not fit inside. No offset or size can overflow the check.
[[nodiscard]] inline std::optional<ByteView> slice(ByteView bytes, std::uint64_t offset, std::uint64_t size) {
    if (offset > bytes.size() || size > bytes.size() - offset) return std::nullopt;
    return bytes.subspan(offset, size);
}

/// Reads an unaligned little-endian value from a range that the caller has checked.
template <typename T>
[[nodiscard]] T load(const std::uint8_t* at) {
    T value;
    std::memcpy(&value, at, sizeof(T));
    return value;
}

template <typename T>
[[nodiscard]] T byte_reversed(T value) {
    auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof(T)>>(value);
    std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
}

inline void append(Bytes& out, ByteView bytes) {
    if (bytes.empty()) return;
    out.resize(out.size() + bytes.size());
    std::memcpy(out.data() + out.size() - bytes.size(), bytes.data(), bytes.size());
}

template <typename T>
void append_little(Bytes& out, T value) {
    append(out, std::bit_cast<std::array<std::uint8_t, sizeof(T)>>(value));
}

template <typename T>
void append_big(Bytes& out, T value) {
    append_little(out, byte_reversed(value));
}

/// Reads untrusted bytes in order. A read past the end gives zero or nothing and sets `failed`,
/// so a parser checks once after a run of reads.
class ByteReader {
public:
    explicit ByteReader(ByteView bytes) : bytes_(bytes) {}

    [[nodiscard]] bool failed() const { return failed_; }
    [[nodiscard]] std::size_t position() const { return position_; }
    [[nodiscard]] std::size_t remaining() const { return bytes_.size() - position_; }

    ByteView take(std::uint64_t size) {
        const auto taken = slice(bytes_, position_, size);
        failed_ |= !taken;
        position_ = taken ? position_ + size : bytes_.size();
        return taken.value_or(ByteView{});
    }

    template <typename T>
    T little() {
        const ByteView taken = take(sizeof(T));
        return taken.empty() ? T{} : load<T>(taken.data());
    }

    template <typename T>
    T big() {
        return byte_reversed(little<T>());
    }

private:
    ByteView bytes_;
    std::size_t position_ = 0;
    bool failed_ = false;
};

}  // namespace meshsmith
