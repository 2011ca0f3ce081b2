#include "server/grid/tasks.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "meshsmith/version.hpp"
#include "server/grid/assets.hpp"
#include "server/grid/credentials.hpp"
#include "server/grid/map.hpp"
#include "server/grid/queue.hpp"
#include "server/grid/renditions.hpp"

namespace meshsmith::grid {
namespace {

using storage::Row;

constexpr std::size_t batch = 500;

std::size_t patrol_all(Vault& vault) {
    std::string after;
    std::size_t queued = patrol(vault, after, batch);
    while (!after.empty()) queued += patrol(vault, after, batch);
    return queued;
}

bool is_sound(Vault& vault, const Blob& blob) try {
    return read_rendition(vault, blob).has_value();
} catch (const Garbled&) {
    return false;
}

/// The row is an asset's id, the generator of its renditions if it has any, and one that has failed on it since.
bool is_outdated(const Row& row, std::int64_t rank, bool retry_failed) {
    if (!row[2].empty()) return retry_failed || rank_of(row[2]) < rank;
    return !row[1].empty() && rank_of(row[1]) < rank;
}

std::expected<Json, std::string> make_ticket(Vault& vault, JsonView options) {
    constexpr double longest_seconds = 30 * 24 * 3600;
    const double seconds =
        options["seconds"].exists() ? options["seconds"].number().value_or(0) : default_ticket_seconds;
    protocol::Ticket ticket{.user = std::string(options["user"].text().value_or("")),
                            .region = std::string(options["region"].text().value_or(""))};
    if (!protocol::is_name(ticket.user) || !protocol::is_name(ticket.region))
        return std::unexpected(
            "A ticket needs a user and a region, each of 1 to 128 bytes without control characters.");
    if (seconds < 1 || seconds > longest_seconds)
        return std::unexpected("A ticket must last from 1 second to 30 days.");
    ticket.expires = vault.clock() + static_cast<Time>(seconds * 1000);
    return Json::object({{"ticket", protocol::sign(ticket, vault.signing_key)}, {"expires", ticket.expires}});
}

std::expected<Json, std::string> change_credential(Vault& vault, JsonView options) {
    const Holder holder{.role = std::string(options["role"].text().value_or("")),
                        .name = std::string(options["name"].text().value_or(""))};
    if (!std::ranges::contains(roles, holder.role))
        return std::unexpected("The role must be region, worker or operator.");
    if (!protocol::is_name(holder.name))
        return std::unexpected("The name must have 1 to 128 bytes, without control characters.");
    if (!options["revoke"].boolean().value_or(false))
        return Json::object({{"credential", issue_credential(vault, holder)}});
    if (!revoke_credential(vault, holder)) return std::unexpected("No credential has that role and name.");
    return Json::object({{"revoked", true}});
}

std::expected<Json, std::string> change_place(Vault& vault, JsonView options) {
    constexpr std::uint64_t farthest = 1 << 24;
    const std::string_view region = options["region"].text().value_or("");
    if (!protocol::is_name(region))
        return std::unexpected("The region's name must have 1 to 128 bytes, without control characters.");
    std::optional<Cell> cell;
    if (!options["remove"].boolean().value_or(false)) {
        const std::vector<JsonView> at = options["at"].items();
        const auto fits = [&](const JsonView& value) { return value.whole_number().value_or(farthest) < farthest; };
        if (at.size() != 2 || !std::ranges::all_of(at, fits))
            return std::unexpected(concat("A place is two whole numbers from 0 to ", grouped(farthest - 1),
                                          ", east and north, such as 1000,1000."));
        cell = {static_cast<std::int64_t>(*at[0].number()), static_cast<std::int64_t>(*at[1].number())};
    }
    return place_region(vault, region, cell).transform([&] { return list_regions(vault); });
}

}  // namespace

Json list_jobs(Vault& vault) {
    constexpr std::array<std::string_view, 3> reasons{"upload", "missing", "regeneration"};
    constexpr int most_listed = 100;
    const Time now = vault.clock();
    const auto count = [&](const std::string& rows, const storage::Values& values) {
        return vault.database.first("SELECT COUNT(*) FROM " + rows, values)->number(0);
    };
    Json jobs = Json::array();
    // A postponed job has a time to wait for, as a leased one has, but no worker.
    const std::string is_running = "lease_expires > $1 AND worker IS NOT NULL";
    for (const Row& row :
         vault.database.run(concat("SELECT asset_id, priority, queued_at, attempts, CASE WHEN ", is_running,
                                   " THEN 1 ELSE 0 END, worker "
                                   "FROM jobs ORDER BY priority, queued_at LIMIT $2"),
                            {now, most_listed}))
        jobs.push_back(Json::object({{"assetId", row[0]},
                                     {"state", row.number(4) == 1 ? "running" : "queued"},
                                     {"reason", reasons.at(row.number(1))},
                                     {"ageSeconds", std::max<Time>(now - row.number(2), 0) / 1000},
                                     {"attempts", row.number(3)},
                                     {"worker", row.number(4) == 1 ? Json(row[5]) : Json()}}));
    Json failures = Json::array();
    for (const Row& row : vault.database.run(
             "SELECT asset_id, failed_by, refusals FROM conversions WHERE failed_by IS NOT NULL LIMIT $1",
             {most_listed}))
        failures.push_back(Json::object(
            {{"assetId", row[0]}, {"generator", row[1]}, {"reason", stored_json(row[2]).at(0)["message"]}}));
    return Json::object({{"queued", count(concat("jobs WHERE NOT (", is_running, ")"), {now})},
                         {"running", count("jobs WHERE " + is_running, {now})},
                         {"failed", count("conversions WHERE failed_by IS NOT NULL", {})},
                         {"jobs", jobs},
                         {"failures", failures}});
}

Json regenerate(Vault& vault, std::string_view generator, bool retry_failed) {
    const std::int64_t rank = rank_of(generator);
    std::size_t queued = 0;
    for (std::string after;;) {
        // An asset's current renditions were made together, so any one's generator is that of all.
        const storage::Rows rows = vault.database.run(
            "SELECT c.asset_id, (SELECT MIN(generator) FROM asset_renditions r WHERE r.asset_id = c.asset_id AND "
            "superseded_at IS NULL), "
            "c.failed_by FROM conversions c WHERE c.asset_id > $1 ORDER BY c.asset_id LIMIT $2",
            {after, batch});
        if (rows.empty()) break;
        after = rows.back()[0];
        vault.database.transact(storage::Lock::shared, [&](storage::Sql& sql) {
            for (const Row& row : rows)
                if (is_outdated(row, rank, retry_failed) &&
                    enqueue(sql, row[0], Priority::regeneration, vault.clock(), rank))
                    ++queued;
        });
        ring(vault.doorbell);
    }
    return Json::object({{"generator", generator}, {"queued", queued + patrol_all(vault)}});
}

Json verify(Vault& vault) {
    constexpr std::size_t most_listed = 1000;
    std::uint64_t blobs = 0;
    std::uint64_t bytes = 0;
    std::size_t lost_assets = 0;
    std::size_t lost_renditions = 0;
    std::size_t gone_renditions = 0;
    Json lost = Json::array();
    for (std::string after;;) {
        const storage::Rows rows = vault.database.run(
            "SELECT id, length, sha256 FROM blobs WHERE id > $1 ORDER BY id LIMIT $2", {after, batch});
        if (rows.empty()) break;
        after = rows.back()[0];
        for (const Row& row : rows) {
            const Blob blob = blob_in(row);
            ++blobs;
            bytes += blob.length;
            if (is_sound(vault, blob)) continue;
            for (const Row& asset : vault.database.run(
                     "SELECT id, creator FROM assets WHERE blob_id = $1 AND source_id IS NULL", {blob.id}))
                if (++lost_assets <= most_listed)
                    lost.push_back(Json::object({{"assetId", asset[0]},
                                                 {"creator", asset[1]},
                                                 {"blobId", blob.id},
                                                 {"sha256", blob.sha256},
                                                 {"fault", vault.blobs->size_of(blob.id) ? "damaged" : "missing"}}));
            if (vault.database.first(
                    "SELECT 1 FROM asset_renditions WHERE blob_id = $1 AND superseded_at IS NULL LIMIT 1", {blob.id}))
                ++lost_renditions;
            for (const Row& old : vault.database.run("SELECT DISTINCT rendition_id FROM asset_renditions WHERE blob_id "
                                                     "= $1 AND superseded_at IS NOT NULL",
                                                     {blob.id})) {
                // A bucket's damaged object is still there to be found.
                const auto copy = find_rendition(vault, vault.database, old[0]);
                if ((!copy || copy->blob.id == blob.id) && !will_return(vault, old[0])) ++gone_renditions;
            }
        }
    }
    const std::size_t queued = patrol_all(vault);
    return Json::object({{"clean", lost_assets + lost_renditions + queued == 0},
                         {"blobs", blobs},
                         {"bytes", bytes},
                         {"lostAssets", lost_assets},
                         {"lost", lost},
                         {"lostRenditions", lost_renditions},
                         {"lostSupersededRenditions", gone_renditions},
                         {"queued", queued}});
}

std::expected<Json, std::string> run_task(Vault& vault, std::string_view task, JsonView options) {
    constexpr double day = 24 * 3600 * 1000;
    constexpr double longest_grace_days = 36'500;
    if (task == "jobs") return list_jobs(vault);
    if (task == "regenerate") return regenerate(vault, generator(), options["failed"].boolean().value_or(false));
    if (task == "dedup") return dedup(vault);
    if (task == "verify") return verify(vault);
    if (task == "ticket") return make_ticket(vault, options);
    if (task == "credential") return change_credential(vault, options);
    if (task == "place") return change_place(vault, options);
    if (task == "regions") return list_regions(vault);
    if (task != "collect") return std::unexpected(concat("There is no task ", in_quotes(task), "."));
    const double days = options["graceDays"].exists() ? options["graceDays"].number().value_or(-1) : default_grace_days;
    if (days < 0 || days > longest_grace_days)
        return std::unexpected("The grace period must be from 0 to 36,500 days.");
    return collect(vault, vault.clock() - static_cast<Time>(days * day));
}

}  // namespace meshsmith::grid
