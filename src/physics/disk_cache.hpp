#pragma once

#include <filesystem>
#include <mutex>

#include "os/files.hpp"

namespace meshsmith::physics {

/// Checksummed bytes under SHA-256 keys, in a bounded folder that threads and processes may share.
class DiskCache {
public:
    enum class Miss { absent, damaged };

    DiskCache(std::filesystem::path folder, std::uint64_t max_bytes);

    /// Exactly the bytes that were written under this key, or why not.
    [[nodiscard]] std::expected<Bytes, Miss> read(const std::string& key) const;
    /// Stores an entry. A failure shows only in `problem`.
    void write(const std::string& key, ByteView payload);

    [[nodiscard]] std::uint64_t bytes() const;
    [[nodiscard]] std::string problem() const;

private:
    [[nodiscard]] os::FileResult<void> make_folder() const;
    [[nodiscard]] os::FileResult<void> publish(const std::string& key, ByteView entry) const;
    void measure_and_evict();

    std::filesystem::path folder_;
    std::uint64_t max_bytes_;
    mutable std::mutex mutex_;
    std::uint64_t measured_bytes_ = 0;
    std::uint64_t bytes_since_ = 0;
    std::string problem_;
};

}  // namespace meshsmith::physics
