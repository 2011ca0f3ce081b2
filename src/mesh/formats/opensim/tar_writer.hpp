#pragma once

#include <string_view>

#include "meshsmith/bytes.hpp"

/// OpenSimulator's archives. docs/creators/opensimulator.md gives their layout.
namespace meshsmith::opensim {

/// OpenSimulator reads no longer name without an extension of tar's that it handles badly.
inline constexpr std::size_t longest_entry_name = 100;

/// The name is ASCII. One that ends in a slash is a folder's.
void append_tar_entry(Bytes& tar, std::string_view name, ByteView content);

/// Ends the tar, and gzips it with a comment that names meshsmith.
[[nodiscard]] Bytes finish_archive(Bytes tar);

[[nodiscard]] bool is_own_archive(ByteView file);

}  // namespace meshsmith::opensim
