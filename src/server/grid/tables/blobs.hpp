#pragma once

#include <deque>

#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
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
    ~Staging() {
        if (is_kept_) return;
        for (const StagedBlob& unused : blobs_) store_.blobs->discard(unused.blob.id);
    }

    const StagedBlob& add(ByteView bytes, storage::Durability durability) {
        StagedBlob staged{{random_id(), bytes.size(), sha256(bytes)}, bytes, durability, store_.clock()};
        store_.blobs->put(staged.blob.id, bytes, durability);
        return blobs_.emplace_back(std::move(staged));
    }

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

/// Whether the blob's file is there, and of the right length.
[[nodiscard]] inline bool is_present(const Store& store, const Blob& blob) {
    return store.blobs->size_of(blob.id) == blob.length;
}

inline void insert_blob(const Store& store, Sql& sql, const StagedBlob& staged) {
    const Blob& blob = staged.blob;
    if (store.blobs->is_remote()) {
        if (store.clock() - staged.staged_at > longest_remote_staging)
            throw storage::Outage("Over an hour has passed since these bytes were sent to the bucket. Try again.");
    } else if (!is_present(store, blob)) {
        // `collect` took the file for an orphan. It cannot again, as it never runs beside a transaction.
        store.blobs->put(blob.id, staged.bytes, staged.durability);
    }
    sql.run("INSERT INTO blobs (id, length, sha256) VALUES ($1, $2, $3)", {blob.id, blob.length, blob.sha256});
}

/// A bucket keeps giving other bytes than a blob's. The fault may be in transit, so it is no reason to remove any.
struct WrongBytes : storage::Outage {
    using Outage::Outage;
};

/// Nothing if the blob is missing, or is a file that fails its checksum. From a bucket, that is thrown as `WrongBytes`.
[[nodiscard]] inline std::optional<Bytes> read_blob(const Store& store, const Blob& blob) {
    for (int attempt = 0; attempt < 2; ++attempt) {
        std::optional<Bytes> bytes = store.blobs->get(blob.id);
        if (bytes && sha256(*bytes) == blob.sha256) return bytes;
        if (!bytes || !store.blobs->is_remote()) return std::nullopt;
    }
    throw WrongBytes(
        concat("The bucket gives wrong bytes for the blob ", blob.id, ". If it lasts, run `admin verify`."));
}

[[nodiscard]] inline bool has_blob_row(Sql& sql, std::string_view id) {
    return sql.has_rows("SELECT 1 FROM blobs WHERE id = $1", {id});
}

[[nodiscard]] inline Pages<Blob> all_blobs(Sql& sql) {
    return sql.pages<Blob>("SELECT id, length, sha256 FROM blobs WHERE id > $1 ORDER BY id");
}

[[nodiscard]] inline Pages<std::string> duplicated_checksums(Sql& sql) {
    return sql.pages<std::string>(
        "SELECT sha256 FROM blobs WHERE sha256 > $1 GROUP BY sha256 HAVING COUNT(*) > 1 ORDER BY sha256");
}

[[nodiscard]] inline std::vector<Blob> blobs_with_checksum(Sql& sql, std::string_view checksum) {
    return sql.all<Blob>("SELECT id, length, sha256 FROM blobs WHERE sha256 = $1 ORDER BY id", {checksum});
}

/// Points all that uses one blob at another, and deletes the first one's row. False if it had none.
[[nodiscard]] inline bool replace_blob(Sql& sql, std::string_view old_id, std::string_view new_id) {
    sql.run("UPDATE assets SET blob_id = $1 WHERE blob_id = $2", {new_id, old_id});
    sql.run("UPDATE asset_renditions SET blob_id = $1 WHERE blob_id = $2", {new_id, old_id});
    return sql.has_rows("DELETE FROM blobs WHERE id = $1 RETURNING id", {old_id});
}

inline constexpr std::string_view and_blob_is_unused =
    " AND NOT EXISTS (SELECT 1 FROM assets WHERE blob_id = blobs.id)"
    " AND NOT EXISTS (SELECT 1 FROM asset_renditions WHERE blob_id = blobs.id)";

/// The ids of the blobs that no asset or rendition uses.
[[nodiscard]] inline Pages<std::string> unused_blobs(Sql& sql) {
    return sql.pages<std::string>(concat("SELECT id FROM blobs WHERE id > $1", and_blob_is_unused, " ORDER BY id"),
                                  200);
}

[[nodiscard]] inline bool delete_blob_if_unused(Sql& sql, std::string_view id) {
    return sql.has_rows(concat("DELETE FROM blobs WHERE id = $1", and_blob_is_unused, " RETURNING id"), {id});
}

}  // namespace meshsmith::grid
