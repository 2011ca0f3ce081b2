#include "server/grid/tables/blobs.hpp"

#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"

namespace meshsmith::grid {

constexpr std::string_view is_unused =
    " AND NOT EXISTS (SELECT 1 FROM assets WHERE blob_id = blobs.id)"
    " AND NOT EXISTS (SELECT 1 FROM asset_renditions WHERE blob_id = blobs.id)";

Staging::~Staging() {
    if (is_kept_) return;
    for (const StagedBlob& unused : blobs_) store_.blobs->discard(unused.blob.id);
}

const StagedBlob& Staging::add(ByteView bytes, storage::Durability durability) {
    StagedBlob staged{{random_id(), bytes.size(), sha256(bytes)}, bytes, durability, store_.clock()};
    store_.blobs->put(staged.blob.id, bytes, durability);
    return blobs_.emplace_back(std::move(staged));
}

void insert_blob(const Store& store, Sql& sql, const StagedBlob& staged) {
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

bool is_present(const Store& store, const Blob& blob) {
    return store.blobs->size_of(blob.id) == blob.length;
}

std::optional<Bytes> read_blob(const Store& store, const Blob& blob) {
    for (int attempt = 0; attempt < 2; ++attempt) {
        std::optional<Bytes> bytes = store.blobs->get(blob.id);
        if (bytes && sha256(*bytes) == blob.sha256) return bytes;
        if (!bytes || !store.blobs->is_remote()) return std::nullopt;
    }
    throw WrongBytes(
        concat("The bucket gives wrong bytes for the blob ", blob.id, ". If it lasts, run `admin verify`."));
}

bool has_blob_row(Sql& sql, std::string_view id) {
    return sql.has_rows("SELECT 1 FROM blobs WHERE id = $1", {id});
}

Pages<Blob> all_blobs(Sql& sql) {
    return sql.pages<Blob>("SELECT id, length, sha256 FROM blobs WHERE id > $1 ORDER BY id");
}

Pages<std::string> duplicated_checksums(Sql& sql) {
    return sql.pages<std::string>(
        "SELECT sha256 FROM blobs WHERE sha256 > $1 GROUP BY sha256 HAVING COUNT(*) > 1 ORDER BY sha256");
}

std::vector<Blob> blobs_with_checksum(Sql& sql, std::string_view checksum) {
    return sql.all<Blob>("SELECT id, length, sha256 FROM blobs WHERE sha256 = $1 ORDER BY id", {checksum});
}

bool replace_blob(Sql& sql, std::string_view old_id, std::string_view new_id) {
    sql.run("UPDATE assets SET blob_id = $1 WHERE blob_id = $2", {new_id, old_id});
    sql.run("UPDATE asset_renditions SET blob_id = $1 WHERE blob_id = $2", {new_id, old_id});
    return sql.has_rows("DELETE FROM blobs WHERE id = $1 RETURNING id", {old_id});
}

Pages<std::string> unused_blobs(Sql& sql) {
    return sql.pages<std::string>(concat("SELECT id FROM blobs WHERE id > $1", is_unused, " ORDER BY id"), 200);
}

bool delete_blob_if_unused(Sql& sql, std::string_view id) {
    return sql.has_rows(concat("DELETE FROM blobs WHERE id = $1", is_unused, " RETURNING id"), {id});
}

}  // namespace meshsmith::grid
