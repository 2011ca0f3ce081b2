#pragma once

#include <expected>
#include <filesystem>
#include <memory>
#include <string>

#include "meshsmith/bytes.hpp"

namespace meshsmith::os {

struct FileError {
    /// Whether the path is at fault, so that another would do. Otherwise the machine is: a full disk, say.
    bool wrong_path = false;
    std::string message;  ///< With the path, the cause and a remedy.
};

template <typename T>
using FileResult = std::expected<T, FileError>;

/// "Cannot ACTION PATH: CAUSE.", with a remedy.
[[nodiscard]] FileError file_error(std::string_view action, const std::filesystem::path& path, std::error_code cause);

struct FileContent {
    std::unique_ptr<std::uint8_t[]> storage;
    ByteView bytes;          ///< Empty if the file is over the limit.
    std::uint64_t size = 0;  ///< For a pipe that is over the limit, only as much as was seen.
};

/// Reads a file or a pipe whole, unless it is larger than `limit`.
[[nodiscard]] FileResult<FileContent> read_file(const std::filesystem::path& path, std::uint64_t limit);

/// Writes a file in place. It fails if the file exists.
[[nodiscard]] FileResult<void> write_new_file(const std::filesystem::path& path, ByteView bytes);

struct WriteOptions {
    bool is_private = false;      ///< Only its owner may read it.
    bool is_durable = false;      ///< It is flushed, with its folder, so that it survives a power cut.
    bool keeps_existing = false;  ///< A file that is already at the path stays as it is.
};

/// A draft's name is its file's, a dot, a number and this. Only a process that is killed leaves one behind.
inline constexpr std::string_view draft_ending = ".draft";

/// A file that has been written beside its path, and is removed again unless it is committed.
class DraftFile {
public:
    [[nodiscard]] static FileResult<DraftFile> write(const std::filesystem::path& path, ByteView bytes,
                                                     const WriteOptions& options = {});
    DraftFile(DraftFile&& other) noexcept;
    ~DraftFile();

    /// Renames it to its path, in one step.
    [[nodiscard]] FileResult<void> commit();

private:
    DraftFile(std::filesystem::path path, const WriteOptions& options);

    std::filesystem::path path_;
    std::filesystem::path draft_;  ///< Empty once there is nothing to remove.
    WriteOptions options_;
};

/// Writes a draft and commits it, so that the file appears whole or not at all.
[[nodiscard]] FileResult<void> replace_file(const std::filesystem::path& path, ByteView bytes,
                                            const WriteOptions& options = {});

/// Flushes a file, or a folder's list of names, to the disk.
[[nodiscard]] FileResult<void> flush_to_disk(const std::filesystem::path& path);

}  // namespace meshsmith::os
