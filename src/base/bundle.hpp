#pragma once

#include "base/json_view.hpp"
#include "meshsmith/bytes.hpp"

namespace meshsmith {

inline constexpr std::string_view bundle_type = "application/vnd.meshsmith.bundle";

/// Some JSON and some files as one message, between two services or between a program and its child. It is a
/// little-endian 32-bit count of pieces, each piece's 64-bit length, and then the pieces, with the JSON first.
struct Bundle {
    JsonDocument head;
    std::vector<ByteView> files;  ///< These views point into the body that was read.
};

/// The bytes of a bundle that go before its files, for a caller that sends the files without copying them.
[[nodiscard]] Bytes bundle_prefix(const Json& head, std::span<const ByteView> files);
[[nodiscard]] Bytes write_bundle(const Json& head, std::span<const ByteView> files);
[[nodiscard]] std::optional<Bundle> read_bundle(ByteView body);

}  // namespace meshsmith
