#include "os/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>

#include <fcntl.h>
#include <unistd.h>

#include "base/text.hpp"
#include "os/descriptor.hpp"

namespace meshsmith::os {
namespace {

struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

std::unexpected<FileError> last_error(std::string_view action, const std::filesystem::path& path) {
    return std::unexpected(file_error(action, path, {errno, std::generic_category()}));
}

/// An error names `shown_path`.
FileResult<void> write_exclusively(const std::filesystem::path& path, const std::filesystem::path& shown_path,
                                   ByteView bytes, const WriteOptions& options) {
    Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, options.is_private ? 0600 : 0666));
    if (!file || !file.write_all(bytes) || (options.is_durable && fsync(file.get()) != 0) || close(file.release()) != 0)
        return last_error("write", shown_path);
    return {};
}

}  // namespace

FileError file_error(std::string_view action, const std::filesystem::path& path, std::error_code cause) {
    using enum std::errc;
    const bool wrong_path = std::ranges::any_of(
        std::array{no_such_file_or_directory, not_a_directory, is_a_directory, filename_too_long, file_exists},
        [&](std::errc known) { return cause == known; });
    const std::string_view remedy = wrong_path                   ? "Check the path."
                                    : cause == permission_denied ? "Check its permissions."
                                                                 : "Check the disk and its free space.";
    return {.wrong_path = wrong_path,
            .message = concat("Cannot ", action, " ", path.string(), ": ", cause.message(), ". ", remedy)};
}

FileResult<FileContent> read_file(const std::filesystem::path& path, std::uint64_t limit) {
    const std::unique_ptr<std::FILE, Closer> file(std::fopen(path.c_str(), "rb"));
    if (!file) return last_error("read", path);
    std::error_code unknown;
    const std::uint64_t stated = std::filesystem::file_size(path, unknown);
    if (!unknown && stated > limit) return FileContent{.size = stated};

    // Room that is never written to costs no memory, so a pipe is simply given the whole limit.
    const std::uint64_t room = (unknown || stated == 0 ? limit : stated) + 1;
    FileContent content{.storage = std::make_unique_for_overwrite<std::uint8_t[]>(room)};
    content.size = std::fread(content.storage.get(), 1, room, file.get());
    if (std::ferror(file.get())) return last_error("read", path);
    if (content.size <= limit) content.bytes = {content.storage.get(), content.size};
    return content;
}

FileResult<void> write_new_file(const std::filesystem::path& path, ByteView bytes) {
    return write_exclusively(path, path, bytes, {});
}

DraftFile::DraftFile(std::filesystem::path path, const WriteOptions& options)
    : path_(std::move(path)), options_(options) {
    // A name may have 255 bytes, which must leave room for the ending.
    constexpr std::size_t longest_stem = 200;
    std::random_device random;
    draft_ = path_.parent_path() /
             concat(path_.filename().native().substr(0, longest_stem), ".", random(), random(), draft_ending);
}

DraftFile::DraftFile(DraftFile&& other) noexcept
    : path_(std::move(other.path_)), draft_(std::exchange(other.draft_, {})), options_(other.options_) {}

DraftFile::~DraftFile() {
    if (!draft_.empty()) unlink(draft_.c_str());
}

FileResult<DraftFile> DraftFile::write(const std::filesystem::path& path, ByteView bytes, const WriteOptions& options) {
    DraftFile file(path, options);
    return write_exclusively(file.draft_, path, bytes, options).transform([&] { return std::move(file); });
}

FileResult<void> DraftFile::commit() {
    const bool is_in_place = options_.keeps_existing ? link(draft_.c_str(), path_.c_str()) == 0 || errno == EEXIST
                                                     : std::rename(draft_.c_str(), path_.c_str()) == 0;
    if (!is_in_place) return last_error("write", path_);
    if (!options_.keeps_existing) draft_.clear();
    return options_.is_durable ? flush_to_disk(path_.has_parent_path() ? path_.parent_path() : ".")
                               : FileResult<void>();
}

FileResult<void> replace_file(const std::filesystem::path& path, ByteView bytes, const WriteOptions& options) {
    return DraftFile::write(path, bytes, options).and_then([](DraftFile draft) { return draft.commit(); });
}

FileResult<void> flush_to_disk(const std::filesystem::path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file || fsync(file.get()) != 0) return last_error("flush", path);
    return {};
}

}  // namespace meshsmith::os
