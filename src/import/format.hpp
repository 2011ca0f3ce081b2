#pragma once

#include <string_view>

#include "os/files.hpp"

/// Turns what creators have into a GLB. The readers run in a program of their own: see src/import/reader.
namespace meshsmith::import {

enum class Format { unknown, glb, vrm, gltf, fbx, obj, dae, stl, ply, archive, zip, folder };

[[nodiscard]] std::string_view to_string(Format format);

/// Enough of a file's first bytes to tell its format.
[[nodiscard]] os::FileResult<Bytes> read_start(const std::filesystem::path& file);

/// Tells a file's format by its content. A pipe or a device is not read, and is unknown.
[[nodiscard]] os::FileResult<Format> identify(const std::filesystem::path& file);

/// The same from a whole file in memory.
[[nodiscard]] Format identify(ByteView file, const std::filesystem::path& name = {});

}  // namespace meshsmith::import
