#include "physics/disk_cache.hpp"

#include <algorithm>
#include <vector>

#include <fcntl.h>
#include <libdeflate.h>
#include <sys/stat.h>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "os/descriptor.hpp"

namespace meshsmith::physics {
namespace {

namespace fs = std::filesystem;

// An entry is its payload, its key, then a checksum of both.
using Checksum = std::uint32_t;
constexpr std::size_t hash_size = 64;
constexpr std::size_t trailer_size = hash_size + sizeof(Checksum);
constexpr std::string_view entry_ending = ".cooked";

/// It guards against accidents alone, and a SHA-256 would take longer than reading the entry.
Checksum checksum_of(ByteView bytes) {
    return libdeflate_crc32(0, bytes.data(), bytes.size());
}

bool is_whole(ByteView entry, std::string_view key) {
    if (entry.size() < trailer_size) return false;
    const ByteView checked = entry.first(entry.size() - sizeof(Checksum));
    return text_of(checked).ends_with(key) && load<Checksum>(entry.data() + checked.size()) == checksum_of(checked);
}

bool is_own_name(std::string_view name) {
    if (name.find_first_not_of("0123456789abcdef") != hash_size) return false;
    const std::string_view rest = name.substr(hash_size);
    return rest == entry_ending || (rest.starts_with(entry_ending) && rest.ends_with(os::draft_ending));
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

std::expected<Bytes, DiskCache::Miss> DiskCache::read(const std::string& key) const {
    // System calls are most of a small entry's cost, so the path is looked up once. A pipe there must not block.
    const os::Descriptor file(
        open(concat(folder_.native(), "/", key, entry_ending).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    auto entry = file ? file.read_all(max_bytes_) : std::nullopt;
    if (!entry) return std::unexpected(Miss::absent);
    if (!is_whole(*entry, key)) return std::unexpected(Miss::damaged);
    // Eviction goes by this time. A read-only folder still serves.
    futimens(file.get(), nullptr);
    entry->resize(entry->size() - trailer_size);
    return *std::move(entry);
}

void DiskCache::write(const std::string& key, ByteView payload) {
    if (payload.size() + trailer_size > max_bytes_) return;
    Bytes entry;
    entry.reserve(payload.size() + trailer_size);
    append(entry, payload);
    append(entry, bytes_of(key));
    append_little(entry, checksum_of(entry));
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

os::FileResult<void> DiskCache::make_folder() const {
    std::error_code failure;
    fs::create_directories(folder_, failure);
    if (failure) return std::unexpected(os::file_error("create", folder_, failure));
    return {};
}

os::FileResult<void> DiskCache::publish(const std::string& key, ByteView entry) const {
    // Nothing is flushed: what a power cut tears fails its checksum.
    return os::replace_file(folder_ / concat(key, entry_ending), entry);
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
