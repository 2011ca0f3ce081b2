#include "server/region/data_folder.hpp"

#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "base/bytes.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "server/region/seal.hpp"

namespace meshsmith::region {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view key_file = "capabilities.key";
constexpr std::string_view terms_file = "grid-settings.json";

enum class IfPresent { keep, replace };

/// The file appears whole or not at all, and only its owner may read it.
std::expected<void, std::string> write_private(const fs::path& path, ByteView bytes, IfPresent if_present) {
    std::string draft = path.string() + ".XXXXXX";
    const int file = mkostemp(draft.data(), O_CLOEXEC);
    int cause = file < 0 ? errno : 0;
    if (file >= 0) {
        errno = ENOSPC;  // A short write sets none.
        const bool done =
            write(file, bytes.data(), bytes.size()) == std::ssize(bytes) && fsync(file) == 0 &&
            (if_present == IfPresent::replace ? rename(draft.c_str(), path.c_str()) == 0
                                              : link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST);
        cause = done ? 0 : errno;
        close(file);
        unlink(draft.c_str());
    }
    if (cause == 0) return {};
    return std::unexpected(os::file_error("write", path, {cause, std::generic_category()}).message);
}

}  // namespace

std::expected<Bytes, std::string> load_sealing_key(const std::string& folder) {
    std::error_code cause;
    fs::create_directories(folder, cause);
    if (cause) return std::unexpected(os::file_error("make the region's folder", folder, cause).message);
    const fs::path path = fs::path(folder) / key_file;
    if (!fs::exists(path, cause))
        if (auto made = write_private(path, random_bytes(sealing_key_bytes), IfPresent::keep); !made)
            return std::unexpected(made.error());
    const auto file = os::read_file(path, sealing_key_bytes);
    if (!file) return std::unexpected(file.error().message);
    if (file->bytes.size() != sealing_key_bytes)
        return std::unexpected(concat("The key in ", path.string(), " is damaged. Restore it, or delete it to get a ",
                                      "new one, after which viewers must log in again."));
    return Bytes(file->bytes.begin(), file->bytes.end());
}

std::optional<std::string> load_terms(const std::string& folder) {
    const auto file = os::read_file(fs::path(folder) / terms_file, 1 << 20);
    return file ? std::optional(std::string(text_of(file->bytes))) : std::nullopt;
}

std::expected<void, std::string> save_terms(const std::string& folder, std::string_view text) {
    return write_private(fs::path(folder) / terms_file, bytes_of(text), IfPresent::replace);
}

}  // namespace meshsmith::region
