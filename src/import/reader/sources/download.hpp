#pragma once

#include <deque>
#include <filesystem>
#include <map>

#include "import/unpack.hpp"
#include "os/files.hpp"

namespace meshsmith::import {

/// The files of a zip or a folder, and of the zips inside it, which stand as folders. Nothing is unpacked on disk, and
/// a file is inflated only when it is read. Links, hidden files and paths that lead out are not listed.
class Download {
public:
    struct File {
        std::uint64_t size = 0;
        ByteView zip;              ///< Empty if the file lies on disk.
        std::uint64_t number = 0;  ///< Its place in the zip.
    };
    /// By their paths from the top.
    using Files = std::map<std::filesystem::path, File>;

    [[nodiscard]] static Result<Download> open(const std::filesystem::path& path, const UnpackLimits& limits = {});

    /// The path of the zip or the folder, with links resolved.
    [[nodiscard]] const std::filesystem::path& top() const { return top_; }
    [[nodiscard]] const Files& files() const { return files_; }

    /// Reads one of `files`. All that is read, at any depth, counts against one budget.
    [[nodiscard]] Result<Bytes> read(const std::filesystem::path& name);

private:
    [[nodiscard]] Result<void> add_folder();
    [[nodiscard]] Result<void> add_zip(ByteView zip, const std::filesystem::path& folder, int depth);
    [[nodiscard]] Result<void> add_file(const std::filesystem::path& name, const File& file, int depth);

    std::filesystem::path top_;
    UnpackBudget budget_;
    Files files_;
    os::FileContent outer_zip_;
    std::deque<Bytes> inner_zips_;
    std::uint64_t inner_zip_bytes_ = 0;
};

/// Reads a file on disk, or refuses one that is too large to import.
[[nodiscard]] Result<os::FileContent> read_whole(const std::filesystem::path& path);

}  // namespace meshsmith::import
