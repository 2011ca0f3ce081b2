#pragma once

#include <string_view>

#include "os/files.hpp"

/// Turns what creators have into a GLB. The readers run in a program of their own: see src/import/reader.
namespace meshsmith::import {

enum class Format { unknown, glb, vrm, gltf, fbx, obj, dae, stl, ply, archive, duf };

[[nodiscard]] std::string_view to_string(Format format);

/// Tells a file's format by its content. What is not a regular file is not read, and is unknown.
[[nodiscard]] os::FileResult<Format> identify(const std::filesystem::path& file);

/// The same from the file's first bytes, and its whole size.
[[nodiscard]] Format identify(ByteView start, std::uint64_t size);

/// The same from a whole file in memory.
[[nodiscard]] Format identify(ByteView file);

}  // namespace meshsmith::import
