#pragma once

#include <string_view>

#include "meshsmith/bytes.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::gltf {

/// The chunks of a GLB, as views into the file.
struct Container {
    std::string_view json;
    ByteView binary;
    std::size_t trailing_bytes = 0;  ///< The number of bytes after the length that the header declares.
};

[[nodiscard]] bool is_glb(ByteView file);
[[nodiscard]] Result<Container> split_glb(ByteView file);
[[nodiscard]] Bytes join_glb(std::string_view json, ByteView binary);

}  // namespace meshsmith::gltf
