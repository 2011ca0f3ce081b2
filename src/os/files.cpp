#include "os/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/text.hpp"

namespace meshsmith::os {
namespace {

struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

std::unexpected<FileError> last_error(std::string_view action, const std::filesystem::path& path) {
    return std::unexpected(file_error(action, path, {errno, std::generic_category()}));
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
    std::unique_ptr<std::FILE, Closer> file(std::fopen(path.c_str(), "wbx"));
    if (!file) return last_error("write", path);
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size())
        return last_error("write", path);
    if (std::fclose(file.release()) != 0) return last_error("write", path);
    return {};
}

}  // namespace meshsmith::os
