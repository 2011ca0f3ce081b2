#pragma once

#include <deque>

#include "server/grid/store.hpp"

/// The table `blobs`, and the file or bucket object that each of its rows describes.
namespace meshsmith::grid {

struct Blob {
    std::string id;
    std::uint64_t length = 0;
    std::string sha256;
};

/// A blob whose bytes are stored, but which has no row yet.
struct StagedBlob {
    Blob blob;
    ByteView bytes;
    storage::Durability durability{};
    Time staged_at = 0;
};

/// Stores bytes ahead of the transaction that gives them rows, and removes them again unless `keep` is called.
class Staging {
public:
    explicit Staging(const Store& store) : store_(store) {}
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    const StagedBlob& add(ByteView bytes, storage::Durability durability);
    [[nodiscard]] const std::deque<StagedBlob>& blobs() const { return blobs_; }

    /// Call it before the commit: if that fails its outcome may be unknown, so the files must stay.
    void keep() { is_kept_ = true; }

private:
    const Store& store_;
    std::deque<StagedBlob> blobs_;
    bool is_kept_ = false;
};

/// No lock can order calls to a bucket, so time keeps `collect` from what is being stored: a blob gets its row within
/// an hour or never, and one without a row is left for a day.
inline constexpr Time longest_remote_staging = Time{3600} * 1000;
inline constexpr Time least_remote_orphan_age = 24 * longest_remote_staging;

void insert_blob(const Store& store, Sql& sql, const StagedBlob& staged);

/// Whether the blob's file is there, and of the right length.
[[nodiscard]] bool is_present(const Store& store, const Blob& blob);

/// A bucket keeps giving other bytes than a blob's. The fault may be in transit, so it is no reason to remove any.
struct WrongBytes : storage::Outage {
    using Outage::Outage;
};

/// Nothing if the blob is missing, or is a file that fails its checksum. From a bucket, that is thrown as `WrongBytes`.
[[nodiscard]] std::optional<Bytes> read_blob(const Store& store, const Blob& blob);

[[nodiscard]] bool has_blob_row(Sql& sql, std::string_view id);
[[nodiscard]] Pages<Blob> all_blobs(Sql& sql);
[[nodiscard]] Pages<std::string> duplicated_checksums(Sql& sql);
[[nodiscard]] std::vector<Blob> blobs_with_checksum(Sql& sql, std::string_view checksum);

/// Points all that uses one blob at another, and deletes the first one's row. False if it had none.
[[nodiscard]] bool replace_blob(Sql& sql, std::string_view old_id, std::string_view new_id);

/// The ids of the blobs that no asset or rendition uses.
[[nodiscard]] Pages<std::string> unused_blobs(Sql& sql);
[[nodiscard]] bool delete_blob_if_unused(Sql& sql, std::string_view id);

}  // namespace meshsmith::grid
