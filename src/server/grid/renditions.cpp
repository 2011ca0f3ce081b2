#include "server/grid/renditions.hpp"

#include <algorithm>
#include <map>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "os/log.hpp"
#include "server/grid/assets.hpp"
#include "server/grid/queue.hpp"

namespace meshsmith::grid {
namespace {

using storage::Durability;
using storage::Row;
using storage::Sql;

constexpr std::string_view manifest_prefix = "manifest:";

/// A blob that has these bytes already, and is sound, since it will be shared.
std::optional<Blob> sound_copy(Vault& vault, const NewRendition& rendition) {
    const auto known = find_rendition(vault, vault.database, rendition.id);
    if (!known) return std::nullopt;
    try {
        if (!read_rendition(vault, known->blob)) return std::nullopt;
    } catch (const Garbled&) {
        // A bucket replaces an object whole or not at all, so this mends it for every asset that shares it.
        if (sha256(rendition.bytes) != known->blob.sha256) return std::nullopt;
        vault.blobs->put(known->blob.id, rendition.bytes, Durability::replaceable);
    }
    return known->blob;
}

/// Any one asset's conversion will bring the right bytes, and `publish` then writes them over the wrong ones.
void ask_to_mend(Vault& vault, const Blob& blob) {
    const auto user = vault.database.first(
        "SELECT r.asset_id FROM asset_renditions r JOIN conversions c ON c.asset_id = r.asset_id WHERE r.blob_id = $1 "
        "AND r.superseded_at IS NULL AND c.failed_by IS NULL LIMIT 1",
        {blob.id});
    if (!user) return;
    vault.database.transact(storage::Lock::shared,
                            [&](Sql& sql) { enqueue(sql, (*user)[0], Priority::missing, vault.clock()); });
    ring(vault.doorbell);
}

/// Each rendition's blob: the one that was found, unless a task has just removed it, or else the one that was staged.
std::map<std::string, std::string> blobs_for(Vault& vault, Sql& sql, std::span<const NewRendition> renditions,
                                             const std::map<std::string, Blob>& found,
                                             std::map<std::string, StagedBlob>& staged) {
    std::map<std::string, std::string> blob_ids;
    for (const NewRendition& rendition : renditions) {
        if (blob_ids.contains(rendition.id)) continue;
        const auto known = found.find(rendition.id);
        if (known != found.end() && sql.first("SELECT 1 FROM blobs WHERE id = $1", {known->second.id})) {
            blob_ids[rendition.id] = known->second.id;
            continue;
        }
        if (!staged.contains(rendition.id))
            staged[rendition.id] = stage_blob(vault, rendition.bytes, Durability::replaceable);
        commit_blob(vault, sql, staged[rendition.id]);
        blob_ids[rendition.id] = staged[rendition.id].blob.id;
    }
    return blob_ids;
}

void record(Sql& sql, const HeldJob& job, std::string_view manifest, std::span<const NewRendition> renditions,
            const std::map<std::string, std::string>& blob_ids, Time now) {
    const std::string holder = concat(manifest_prefix, job.asset_id);
    sql.run("UPDATE asset_renditions SET superseded_at = $2 WHERE asset_id = $1 AND superseded_at IS NULL",
            {job.asset_id, now});
    sql.run("DELETE FROM mentions WHERE holder = $1", {holder});
    std::map<std::string, int> parts;
    for (const NewRendition& rendition : renditions)
        sql.run(
            "INSERT INTO asset_renditions (asset_id, kind, part, rendition_id, blob_id, generator, generated_at) "
            "VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (asset_id, kind, part, rendition_id) DO UPDATE SET "
            "blob_id = excluded.blob_id, generator = excluded.generator, generated_at = excluded.generated_at, "
            "superseded_at = NULL",
            {job.asset_id, rendition.kind, parts[rendition.kind]++, rendition.id, blob_ids.at(rendition.id),
             job.generator, now});
    // In the order of their ids, so that two assets that share materials cannot wait on each other.
    for (const auto& [id, blob_id] : blob_ids) {
        add_mentions(sql, holder, {id});
        const NewRendition& rendition = *std::ranges::find(renditions, id, &NewRendition::id);
        if (rendition.kind == "sl-material") add_mentions(sql, id, textures_of(rendition.bytes));
    }

    const auto mesh = std::ranges::find(renditions, "sl-mesh", &NewRendition::kind);
    const Row first = *sql.first(
        "INSERT INTO conversions (asset_id, manifest, first_mesh_id) VALUES ($1, $2, $3) ON CONFLICT (asset_id) DO "
        "UPDATE SET "
        "manifest = excluded.manifest, refusals = NULL, failed_by = NULL, "
        "first_mesh_id = COALESCE(conversions.first_mesh_id, excluded.first_mesh_id) RETURNING first_mesh_id",
        {job.asset_id, manifest, mesh == renditions.end() ? storage::Value() : storage::Value(mesh->id)});
    if (!first[0].empty()) add_mentions(sql, job.asset_id, {first[0]});
}

bool is_whole(Vault& vault, Sql& sql, std::string_view asset_id) {
    const storage::Rows rows = sql.run(
        "SELECT b.id, b.length, b.sha256 FROM mentions m LEFT JOIN asset_renditions r ON r.asset_id = $1 AND "
        "r.rendition_id = m.named_id AND r.superseded_at IS NULL LEFT JOIN blobs b ON b.id = r.blob_id WHERE m.holder "
        "= $2",
        {asset_id, concat(manifest_prefix, asset_id)});
    return !rows.empty() && std::ranges::all_of(rows, [&](const Row& row) {
        return !row[0].empty() && is_present(vault, blob_in(row));
    });
}

/// Removes the files of a result that is not stored. A worker tries again and again, and each try would leave more.
struct Sweeper {
    const Vault& vault;
    const std::map<std::string, StagedBlob>& staged;
    bool is_wanted = true;

    ~Sweeper() {
        if (!is_wanted) return;
        for (const auto& [id, unused] : staged) vault.blobs->discard(unused.blob.id);
    }
};

Progress read_progress(Vault& vault, Sql& sql, std::string_view asset_id, bool& has_job) {
    // The job first: one that ends between the two reads must not look as if it had never been.
    has_job = sql.first("SELECT 1 FROM jobs WHERE asset_id = $1", {asset_id}).has_value();
    const auto row =
        sql.first("SELECT manifest, refusals, first_mesh_id FROM conversions WHERE asset_id = $1", {asset_id});
    if (!row) return {};
    Progress progress{.refusals = (*row)[1], .first_mesh_id = (*row)[2]};
    if (!(*row)[0].empty() && is_whole(vault, sql, asset_id)) {
        progress.state = State::ready;
        progress.manifest = (*row)[0];
    } else if (has_job) {
        progress.refusals.clear();
    } else if (!progress.refusals.empty()) {
        progress.state = State::failed;
    }
    return progress;
}

}  // namespace

bool publish(Vault& vault, std::string_view lease, std::string_view manifest,
             std::span<const NewRendition> renditions) {
    // The files are written first, so that the transaction is short.
    std::map<std::string, Blob> found;
    std::map<std::string, StagedBlob> staged;
    Sweeper sweeper{.vault = vault, .staged = staged};
    for (const NewRendition& rendition : renditions) {
        if (found.contains(rendition.id) || staged.contains(rendition.id)) continue;
        if (auto known = sound_copy(vault, rendition)) {
            found[rendition.id] = std::move(*known);
        } else {
            staged[rendition.id] = stage_blob(vault, rendition.bytes, Durability::replaceable);
        }
    }
    std::optional<HeldJob> job;
    vault.database.transact(storage::Lock::shared, [&](Sql& sql) {
        job = hold_job(sql, lease, vault.clock());
        if (!job) return;
        record(sql, *job, manifest, renditions, blobs_for(vault, sql, renditions, found, staged), vault.clock());
        finish_job(sql, *job);
        sweeper.is_wanted = false;  // If the commit fails its outcome may be unknown, so the files must stay.
    });
    ring(vault.news_bell);
    if (job)
        os::log(os::Level::info, "renditions_published",
                {{"asset", job->asset_id}, {"generator", job->generator}, {"count", renditions.size()}});
    return job.has_value();
}

std::string_view to_string(State state) {
    constexpr std::array<std::string_view, 3> names{"pending", "ready", "failed"};
    return names.at(static_cast<std::size_t>(state));
}

Progress progress_of(Vault& vault, std::string_view asset_id) {
    bool has_job = false;
    Progress progress = read_progress(vault, vault.database, asset_id, has_job);
    if (progress.state != State::pending || has_job) return progress;
    vault.database.transact(storage::Lock::shared, [&](Sql& sql) {
        progress = read_progress(vault, sql, asset_id, has_job);
        if (progress.state == State::pending)
            progress.queued_now = enqueue(sql, asset_id, Priority::missing, vault.clock());
    });
    if (progress.queued_now) os::log(os::Level::warning, "rendition_missing", {{"asset", asset_id}});
    ring(vault.doorbell);
    return progress;
}

std::optional<std::string> current_rendition(Sql& sql, std::string_view asset_id, std::string_view kind) {
    return sql
        .first(
            "SELECT rendition_id FROM asset_renditions WHERE asset_id = $1 AND kind = $2 AND part = 0 AND "
            "superseded_at IS NULL",
            {asset_id, kind})
        .transform([](const Row& row) { return row[0]; });
}

std::optional<StoredRendition> find_rendition(Vault& vault, Sql& sql, std::string_view id) {
    // A million assets may share one plain material, so they are not all read: the first nearly always serves.
    const std::string rows =
        "r.kind, b.id, b.length, b.sha256 FROM asset_renditions r JOIN blobs b ON b.id = r.blob_id WHERE "
        "r.rendition_id = $1";
    for (const std::string& statement : {"SELECT " + rows + " LIMIT 1", "SELECT DISTINCT " + rows}) {
        const storage::Rows found = sql.run(statement, {id});
        if (found.empty()) break;
        for (const Row& row : found)
            if (is_present(vault, blob_in(row, 1))) return StoredRendition{.kind = row[0], .blob = blob_in(row, 1)};
    }
    return std::nullopt;
}

std::optional<Bytes> read_rendition(Vault& vault, const Blob& blob) try {
    std::optional<Bytes> bytes = read_blob(vault, blob);
    if (bytes || vault.blobs->is_remote()) return bytes;
    // After `dedup` a rendition can share a canonical blob, and what is left of that is never removed.
    vault.database.transact(storage::Lock::shared, [&](Sql& sql) {
        if (sql.first("SELECT 1 FROM assets WHERE blob_id = $1 LIMIT 1", {blob.id})) {
            sql.run("DELETE FROM asset_renditions WHERE blob_id = $1", {blob.id});
        } else {
            vault.blobs->remove(blob.id);
        }
    });
    return std::nullopt;
} catch (const Garbled&) {
    ask_to_mend(vault, blob);
    throw;
}

bool will_return(Vault& vault, std::string_view id) {
    const storage::Rows holders =
        vault.database.run("SELECT holder FROM mentions WHERE named_id = $1 AND holder LIKE $2 LIMIT 8",
                           {id, concat(manifest_prefix, "%")});
    return std::ranges::any_of(holders, [&](const Row& row) {
        return progress_of(vault, std::string_view(row[0]).substr(manifest_prefix.size())).state != State::failed;
    });
}

std::size_t patrol(Vault& vault, std::string& after, std::size_t count) {
    const storage::Rows rows =
        vault.database.run("SELECT id FROM assets WHERE id > $1 ORDER BY id LIMIT $2", {after, count});
    after = rows.size() < count ? "" : rows.back()[0];
    return std::ranges::count_if(rows, [&](const Row& row) { return progress_of(vault, row[0]).queued_now; });
}

}  // namespace meshsmith::grid
