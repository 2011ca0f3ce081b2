#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "meshsmith/bytes.hpp"

namespace meshsmith::store {

/// Whether bytes must survive a loss of power, or can be made again.
enum class Durability { durable, replaceable };

/// Writes a file that no one reads until it is whole, readable by its owner alone. Failures are thrown as `Outage`.
void write_private_file(const std::filesystem::path& path, ByteView bytes, Durability durability);

/// Bytes by UUID, a file each. It knows nothing of checksums. Absence is a value; failures are thrown as `Outage`.
class BlobFolder {
public:
    explicit BlobFolder(std::filesystem::path folder) : folder_(std::move(folder)) {}

    void put(std::string_view id, ByteView bytes, Durability durability) const;
    void make_durable(std::string_view id) const;
    [[nodiscard]] std::optional<Bytes> get(std::string_view id) const;
    [[nodiscard]] std::optional<std::uint64_t> size_of(std::string_view id) const;
    void remove(std::string_view id) const;
    /// The same for one that nothing names, which is left for collection if that fails.
    void discard(std::string_view id) const noexcept;

    /// Visits each blob, with when it was written. Files that are not blobs are passed over.
    void for_each(const std::function<void(const std::string& id, std::chrono::system_clock::time_point)>& visit) const;

private:
    [[nodiscard]] std::filesystem::path path_of(std::string_view id) const;

    std::filesystem::path folder_;
};

}  // namespace meshsmith::store
