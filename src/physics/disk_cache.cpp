#include "physics/disk_cache.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "core/bytes.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"

namespace meshsmith::physics {
namespace {

namespace fs = std::filesystem;

// An entry is the SHA-256 of the rest, its key, then its payload. It is written as KEY.NUMBER.cooking.
constexpr std::size_t hash_size = 64;
constexpr std::string_view entry_ending = ".cooked";
constexpr std::string_view draft_ending = ".cooking";

bool is_own_name(std::string_view name) {
    if (name.find_first_not_of("0123456789abcdef") != hash_size || name[hash_size] != '.') return false;
    if (name.substr(hash_size) == entry_ending) return true;
    const std::size_t after_number = name.find_first_not_of("0123456789", hash_size + 1);
    return after_number != std::string_view::npos && name.substr(after_number) == draft_ending;
}

struct OwnFile {
    fs::file_time_type used;
    fs::path path;
    std::uint64_t size = 0;
};

/// With drafts, so that those of a process that died go in their turn.
std::vector<OwnFile> own_files(const fs::path& folder) {
    std::vector<OwnFile> files;
    std::error_code unreadable;
    for (fs::directory_iterator at(folder, unreadable); !unreadable && at != fs::end(at); at.increment(unreadable)) {
        std::error_code gone;
        if (!is_own_name(at->path().filename().native()) || at->is_symlink(gone)) continue;
        const std::uint64_t size = at->file_size(gone);
        if (!gone) files.push_back({.used = at->last_write_time(gone), .path = at->path(), .size = size});
    }
    return files;
}

}  // namespace

DiskCache::DiskCache(fs::path folder, std::uint64_t max_bytes) : folder_(std::move(folder)), max_bytes_(max_bytes) {
    if (const auto made = make_folder(); !made) problem_ = made.error().message;
    measure_and_evict();
}

std::expected<store::FileContent, DiskCache::Miss> DiskCache::read(const std::string& key) const {
    const fs::path path = folder_ / concat(key, entry_ending);
    std::error_code failure;
    const std::uint64_t size = fs::file_size(path, failure);
    if (failure) return std::unexpected(Miss::absent);
    auto content = store::read_file(path, std::min(size, max_bytes_));
    if (!content) return std::unexpected(Miss::absent);

    const std::string_view entry = text_of(content->bytes);
    if (entry.size() < 2 * hash_size || entry.substr(hash_size, hash_size) != key ||
        !entry.starts_with(sha256(content->bytes.subspan(hash_size))))
        return std::unexpected(Miss::damaged);
    // Eviction goes by this time. A read-only folder still serves.
    fs::last_write_time(path, fs::file_time_type::clock::now(), failure);
    content->bytes = content->bytes.subspan(2 * hash_size);
    return *std::move(content);
}

void DiskCache::write(const std::string& key, ByteView payload) {
    if (2 * hash_size + payload.size() > max_bytes_) return;
    Bytes entry(hash_size);
    append(entry, bytes_of(key));
    append(entry, payload);
    std::ranges::copy(sha256(ByteView(entry).subspan(hash_size)), entry.begin());
    const auto published = make_folder().and_then([&] { return publish(key, entry); });

    const std::scoped_lock lock(mutex_);
    problem_ = published ? "" : published.error().message;
    if (!published) return;
    bytes_since_ += entry.size();
    // Listing the folder is slow, but it is the only way to see what other processes wrote.
    if (measured_bytes_ + bytes_since_ > max_bytes_ || bytes_since_ > max_bytes_ / 16) measure_and_evict();
}

std::uint64_t DiskCache::bytes() const {
    const std::scoped_lock lock(mutex_);
    return measured_bytes_ + bytes_since_;
}

std::string DiskCache::problem() const {
    const std::scoped_lock lock(mutex_);
    return problem_;
}

store::FileResult<void> DiskCache::make_folder() const {
    std::error_code failure;
    fs::create_directories(folder_, failure);
    if (failure) return std::unexpected(store::file_error("create", folder_, failure));
    return {};
}

store::FileResult<void> DiskCache::publish(const std::string& key, ByteView entry) const {
    std::random_device random;
    const fs::path draft = folder_ / concat(key, ".", random(), random(), draft_ending);
    const fs::path path = folder_ / concat(key, entry_ending);
    // Nothing is synced: what a power cut tears fails its checksum.
    auto written = store::write_new_file(draft, entry);
    std::error_code failure;
    if (written) fs::rename(draft, path, failure);
    if (failure) written = std::unexpected(store::file_error("write", path, failure));
    if (!written) fs::remove(draft, failure);
    return written;
}

void DiskCache::measure_and_evict() {
    std::vector<OwnFile> files = own_files(folder_);
    bytes_since_ = 0;
    measured_bytes_ = 0;
    for (const OwnFile& file : files) measured_bytes_ += file.size;
    if (measured_bytes_ <= max_bytes_) return;

    // Leaves some room, or a full folder would be listed at every write.
    const std::uint64_t target = max_bytes_ - max_bytes_ / 16;
    std::ranges::sort(files, {}, &OwnFile::used);
    for (const OwnFile& file : files) {
        if (measured_bytes_ <= target) break;
        std::error_code failure;
        fs::remove(file.path, failure);
        if (!failure) measured_bytes_ -= file.size;
    }
}

}  // namespace meshsmith::physics
