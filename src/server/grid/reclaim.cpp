// The two tasks that remove bytes. They change rows only in exclusive transactions, so that no upload or result
// can come to depend on what they are removing, and they remove a file only after its row.

#include <algorithm>

#include "server/grid/tasks.hpp"

namespace meshsmith::grid {
namespace {

using storage::Lock;
using storage::Row;
using storage::Rows;
using storage::Sql;

constexpr std::size_t reclaimed_at_once = 200;

struct Freed {
    std::size_t blobs = 0;
    std::uint64_t bytes = 0;
};

void merge_into(Vault& vault, const Blob& kept, const Blob& twin, Freed& freed) {
    bool merged = false;
    vault.database.transact(Lock::exclusive, [&](Sql& sql) {
        if (!sql.first("SELECT 1 FROM blobs WHERE id = $1", {kept.id})) return;
        // A reader removes a file that it finds damaged, but nothing from a bucket.
        if (!vault.blobs->is_remote() && !is_present(vault, kept)) return;
        sql.run("UPDATE assets SET blob_id = $1 WHERE blob_id = $2", {kept.id, twin.id});
        sql.run("UPDATE asset_renditions SET blob_id = $1 WHERE blob_id = $2", {kept.id, twin.id});
        merged = sql.first("DELETE FROM blobs WHERE id = $1 RETURNING id", {twin.id}).has_value();
    });
    if (!merged) return;
    vault.blobs->remove(twin.id);
    ++freed.blobs;
    freed.bytes += twin.length;
}

std::optional<Bytes> bytes_if_sound(const Vault& vault, const Blob& blob) try {
    return read_blob(vault, blob);
} catch (const Garbled&) {
    return std::nullopt;
}

void merge_equal(Vault& vault, const std::string& checksum, Freed& freed) {
    std::optional<Blob> kept;
    std::optional<Bytes> kept_bytes;
    for (const Row& row :
         vault.database.run("SELECT id, length, sha256 FROM blobs WHERE sha256 = $1 ORDER BY id", {checksum})) {
        const Blob blob = blob_in(row);
        if (kept_bytes) {
            if (vault.blobs->get(blob.id) == kept_bytes) merge_into(vault, *kept, blob, freed);
        } else if (kept_bytes = bytes_if_sound(vault, blob); kept_bytes) {
            kept = blob;
            vault.blobs->make_durable(blob.id);  // It may be a rendition's, and be about to stand for a canonical one.
        }
    }
}

/// A material that goes lets go of its textures, which a later batch then finds.
std::size_t collect_renditions(Vault& vault, Time cutoff) {
    std::size_t total = 0;
    for (bool more = true; more;) {
        vault.database.transact(Lock::exclusive, [&](Sql& sql) {
            const Rows rows = sql.run(
                "SELECT asset_id, kind, part, rendition_id FROM asset_renditions r WHERE superseded_at <= $1 "
                "AND NOT EXISTS (SELECT 1 FROM mentions WHERE named_id = r.rendition_id) LIMIT $2",
                {cutoff, reclaimed_at_once});
            for (const Row& row : rows) {
                sql.run(
                    "DELETE FROM asset_renditions WHERE asset_id = $1 AND kind = $2 AND part = $3 AND rendition_id = "
                    "$4",
                    {row[0], row[1], row.number(2), row[3]});
                sql.run(
                    "DELETE FROM mentions WHERE holder = $1 AND NOT EXISTS (SELECT 1 FROM asset_renditions WHERE "
                    "rendition_id = $1)",
                    {row[3]});
            }
            total += rows.size();
            more = !rows.empty();
        });
    }
    return total;
}

void collect_blobs(Vault& vault, Freed& freed) {
    const std::string unused =
        "NOT EXISTS (SELECT 1 FROM assets WHERE blob_id = blobs.id) AND "
        "NOT EXISTS (SELECT 1 FROM asset_renditions WHERE blob_id = blobs.id)";
    for (std::string after;;) {
        const Rows found = vault.database.run(
            "SELECT id FROM blobs WHERE id > $1 AND " + unused + " ORDER BY id LIMIT $2", {after, reclaimed_at_once});
        if (found.empty()) return;
        after = found.back()[0];
        Rows removed;
        vault.database.transact(Lock::exclusive, [&](Sql& sql) {
            for (const Row& row : found)
                removed.append_range(
                    sql.run("DELETE FROM blobs WHERE id = $1 AND " + unused + " RETURNING id", {row[0]}));
        });
        for (const Row& row : removed) {
            ++freed.blobs;
            freed.bytes += vault.blobs->size_of(row[0]).value_or(0);
            vault.blobs->remove(row[0]);
        }
    }
}

void collect_files(Vault& vault, Time cutoff, Freed& freed) {
    const auto has_row = [](Sql& sql, const std::string& id) {
        return sql.first("SELECT 1 FROM blobs WHERE id = $1", {id}).has_value();
    };
    const auto remove = [&](const std::string& id) {
        ++freed.blobs;
        freed.bytes += vault.blobs->size_of(id).value_or(0);
        vault.blobs->remove(id);
    };
    if (vault.blobs->is_remote()) cutoff = std::min(cutoff, vault.clock() - least_remote_orphan_age);
    vault.blobs->for_each([&](const std::string& id, std::chrono::system_clock::time_point written) {
        if (written.time_since_epoch() > std::chrono::milliseconds(cutoff) || has_row(vault.database, id)) return;
        if (vault.blobs->is_remote()) return remove(id);
        vault.database.transact(Lock::exclusive, [&](Sql& sql) {
            if (!has_row(sql, id)) remove(id);
        });
    });
}

}  // namespace

Json dedup(Vault& vault) {
    Freed freed;
    for (std::string after;;) {
        const Rows rows = vault.database.run(
            "SELECT sha256 FROM blobs WHERE sha256 > $1 GROUP BY sha256 HAVING COUNT(*) > 1 ORDER BY sha256 LIMIT $2",
            {after, reclaimed_at_once});
        if (rows.empty()) break;
        after = rows.back()[0];
        for (const Row& row : rows) merge_equal(vault, row[0], freed);
    }
    return Json::object({{"blobsRemoved", freed.blobs}, {"bytesFreed", freed.bytes}});
}

Json collect(Vault& vault, Time cutoff) {
    const std::size_t renditions = collect_renditions(vault, cutoff);
    Freed freed;
    collect_blobs(vault, freed);
    collect_files(vault, cutoff, freed);
    return Json::object(
        {{"renditionsRemoved", renditions}, {"blobsRemoved", freed.blobs}, {"bytesFreed", freed.bytes}});
}

}  // namespace meshsmith::grid
