#include "server/storage/blob_folder.hpp"

#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "server/storage/database.hpp"

namespace meshsmith::storage {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int cause = errno) {
    throw Outage(os::file_error(action, path, {cause, std::generic_category()}).message);
}

void sync(const fs::path& path) {
    const os::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file || fsync(file.get()) != 0) fail("flush", path);
}

/// It is flushed into its parent, or all that it holds could be lost with it.
void make_folder(const fs::path& folder) {
    if (mkdir(folder.c_str(), 0700) == 0) return sync(folder.parent_path());
    if (errno != EEXIST) fail("make", folder);
}

}  // namespace

void write_private_file(const fs::path& path, ByteView bytes, Durability durability) {
    const os::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (!file) fail("write", path);
    if (!file.write_all(bytes) || (durability == Durability::durable && fsync(file.get()) != 0)) {
        const int cause = errno;
        unlink(path.c_str());
        fail("write", path, cause);
    }
    if (durability == Durability::durable) sync(path.parent_path());
}

fs::path BlobFolder::path_of(std::string_view id) const {
    return folder_ / id.substr(0, 2) / id;
}

void BlobFolder::put(std::string_view id, ByteView bytes, Durability durability) const {
    const fs::path path = path_of(id);
    make_folder(folder_);
    make_folder(path.parent_path());
    write_private_file(path, bytes, durability);
    // Another writer may have made the subfolder a moment ago, and not flushed it yet.
    if (durability == Durability::durable) sync(folder_);
}

void BlobFolder::make_durable(std::string_view id) const {
    sync(path_of(id));
    sync(path_of(id).parent_path());
}

std::optional<Bytes> BlobFolder::get(std::string_view id) const {
    const fs::path path = path_of(id);
    const os::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && errno == ENOENT) return std::nullopt;
    std::optional<Bytes> bytes = file ? file.read_all() : std::nullopt;
    if (!bytes) fail("read", path);
    return bytes;
}

std::optional<std::uint64_t> BlobFolder::size_of(std::string_view id) const {
    const fs::path path = path_of(id);
    struct stat status{};
    if (stat(path.c_str(), &status) == 0) return status.st_size;
    if (errno != ENOENT) fail("read", path);
    return std::nullopt;
}

void BlobFolder::remove(std::string_view id) const {
    const fs::path path = path_of(id);
    if (unlink(path.c_str()) != 0 && errno != ENOENT) fail("remove", path);
}

void BlobFolder::discard(std::string_view id) const noexcept {
    unlink(path_of(id).c_str());
}

void BlobFolder::for_each(const Visit& visit) const {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
        const std::string id = entry->path().filename();
        struct stat status{};
        if (is_uuid(id) && entry->path() == path_of(id) && stat(entry->path().c_str(), &status) == 0)
            visit(id, std::chrono::system_clock::from_time_t(status.st_mtime));
    }
    if (error && error != std::errc::no_such_file_or_directory) fail("list", folder_, error.value());
}

}  // namespace meshsmith::storage
