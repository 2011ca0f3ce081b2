#pragma once

#include <expected>
#include <filesystem>
#include <memory>
#include <string>

#include "meshsmith/bytes.hpp"

namespace meshsmith::os {

struct FileError {
    /// The path is the trouble, and another would do. Otherwise it is the machine: a full disk, say.
    bool wrong_path = false;
    std::string message;  ///< With the path, the cause and a remedy.
};

template <typename T>
using FileResult = std::expected<T, FileError>;

[[nodiscard]] FileError file_error(std::string_view action, const std::filesystem::path& path, std::error_code cause);

struct FileContent {
    std::unique_ptr<std::uint8_t[]> storage;
    ByteView bytes;          ///< Empty if the file is over the limit.
    std::uint64_t size = 0;  ///< For a pipe that is over the limit, only as much as was seen.
};

/// Reads a file or a pipe whole, unless it is larger than `limit`.
[[nodiscard]] FileResult<FileContent> read_file(const std::filesystem::path& path, std::uint64_t limit);

/// Fails if the file exists.
[[nodiscard]] FileResult<void> write_new_file(const std::filesystem::path& path, ByteView bytes);

}  // namespace meshsmith::os
