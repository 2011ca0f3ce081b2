#include "server/grid/queue.hpp"

#include <charconv>

#include "base/findings.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "os/log.hpp"
#include "server/grid/notices.hpp"

namespace meshsmith::grid {
namespace {

using storage::Lock;
using storage::Sql;

HeldJob held_job_in(const storage::Row& row) {
    return {.asset_id = row[0], .generator = row[1], .attempts = row.number(2), .least_rank = row.number(3)};
}

std::optional<Lease> try_lease(Vault& vault, const Applicant& applicant) {
    const std::string free = concat(
        "SELECT asset_id FROM jobs WHERE lease_expires <= $1 AND least_rank <= $2 AND attempts < ", max_attempts);
    const std::string next = free + " ORDER BY priority, queued_at LIMIT 1";
    const Time now = vault.clock();
    const std::int64_t rank = rank_of(applicant.generator);
    // Idle workers ask this five times a second. In this order, it never reads the jobs that are beyond them.
    if (!vault.database.first(free + " ORDER BY least_rank LIMIT 1", {now, rank})) return std::nullopt;

    std::optional<Lease> lease;
    const std::string token = random_id();
    vault.database.transact(Lock::shared, [&](Sql& sql) {
        const auto job = sql.first(vault.database.is_postgres() ? next + " FOR UPDATE SKIP LOCKED" : next, {now, rank});
        if (!job) return;
        sql.run(
            "UPDATE jobs SET lease = $2, lease_expires = $3, worker = $4, generator = $5, attempts = attempts + 1 "
            "WHERE asset_id = $1",
            {(*job)[0], token, vault.clock() + applicant.lease_length, applicant.worker, applicant.generator});
        lease = Lease{.token = token, .asset_id = (*job)[0]};
    });
    return lease;
}

void release(Sql& sql, const HeldJob& job, std::int64_t attempts) {
    sql.run("UPDATE jobs SET lease = NULL, lease_expires = 0, worker = NULL, attempts = $2 WHERE asset_id = $1",
            {job.asset_id, attempts});
}

void record_failure(Sql& sql, const HeldJob& job, std::string_view refusals) {
    sql.run(
        "INSERT INTO conversions (asset_id, refusals, failed_by) VALUES ($1, $2, $3) "
        "ON CONFLICT (asset_id) DO UPDATE SET refusals = excluded.refusals, failed_by = excluded.failed_by",
        {job.asset_id, refusals, job.generator});
    finish_job(sql, job);
    os::log(os::Level::warning, "job_failed", {{"asset", job.asset_id}, {"attempts", job.attempts}});
}

bool with_job(Vault& vault, std::string_view token, const std::function<void(Sql&, const HeldJob&)>& work) {
    std::optional<HeldJob> job;
    vault.database.transact(Lock::shared, [&](Sql& sql) {
        job = hold_job(sql, token, vault.clock());
        if (job) work(sql, *job);
    });
    return job.has_value();
}

}  // namespace

std::int64_t rank_of(std::string_view generator) {
    constexpr std::string_view prefix = "meshsmith/";
    constexpr int base = 100'000;
    if (!generator.starts_with(prefix)) return 0;
    const char* at = generator.data() + prefix.size();
    const char* const end = generator.data() + generator.size();
    std::int64_t rank = 0;
    for (int field = 0; field < 3; ++field) {
        std::uint16_t number = 0;
        at = std::from_chars(at, end, number).ptr;
        rank = rank * base + number;
        if (at != end) ++at;
    }
    return rank;
}

bool enqueue(Sql& transaction, std::string_view asset_id, Priority priority, Time now, std::int64_t least_rank) {
    const int urgency = static_cast<int>(priority);
    if (transaction.first("INSERT INTO jobs (asset_id, priority, queued_at, least_rank, attempts, lease_expires) "
                          "VALUES ($1, $2, $3, $4, 0, 0) ON CONFLICT DO NOTHING RETURNING asset_id",
                          {asset_id, urgency, now, least_rank}))
        return true;
    transaction.run("UPDATE jobs SET priority = $2 WHERE asset_id = $1 AND priority > $2", {asset_id, urgency});
    transaction.run("UPDATE jobs SET least_rank = $2 WHERE asset_id = $1 AND least_rank < $2", {asset_id, least_rank});
    return false;
}

std::optional<Lease> lease_job(Vault& vault, const Applicant& applicant) {
    std::optional<Lease> lease;
    wait_by(vault.doorbell, applicant.patience,
            [&] { return applicant.has_left() || (lease = try_lease(vault, applicant)).has_value(); });
    return lease;
}

std::optional<HeldJob> hold_job(Sql& transaction, std::string_view token, Time now) {
    // An update that changes nothing takes the row's lock in both databases.
    return transaction
        .first(
            "UPDATE jobs SET attempts = attempts WHERE lease = $1 AND lease_expires > $2 "
            "RETURNING asset_id, generator, attempts, least_rank",
            {token, now})
        .transform(held_job_in);
}

void finish_job(Sql& transaction, const HeldJob& job) {
    notify_of_asset(transaction, job.asset_id);
    if (rank_of(job.generator) < job.least_rank) return release(transaction, job, 0);
    transaction.run("DELETE FROM jobs WHERE asset_id = $1", {job.asset_id});
}

bool renew_lease(Vault& vault, std::string_view token, Time lease_length) {
    return with_job(vault, token, [&](Sql& sql, const HeldJob& job) {
        sql.run("UPDATE jobs SET lease_expires = $2 WHERE asset_id = $1", {job.asset_id, vault.clock() + lease_length});
    });
}

bool return_job(Vault& vault, std::string_view token) {
    const bool held = with_job(vault, token, [](Sql& sql, const HeldJob& job) { release(sql, job, job.attempts - 1); });
    ring(vault.doorbell);
    return held;
}

bool postpone_job(Vault& vault, std::string_view token, Time delay) {
    return with_job(vault, token, [&](Sql& sql, const HeldJob& job) {
        release(sql, job, job.attempts - 1);
        sql.run("UPDATE jobs SET lease_expires = $2 WHERE asset_id = $1", {job.asset_id, vault.clock() + delay});
    });
}

bool fail_job(Vault& vault, std::string_view token, std::string_view refusals, bool retry) {
    const bool held = with_job(vault, token, [&](Sql& sql, const HeldJob& job) {
        if (retry && job.attempts < max_attempts) return release(sql, job, job.attempts);
        record_failure(sql, job, refusals);
    });
    ring(vault.doorbell);
    return held;
}

void give_up_on_lapsed_jobs(Vault& vault) {
    const std::string lapsed = concat(" WHERE attempts > 0 AND attempts >= ", max_attempts, " AND lease_expires <= $1");
    if (!vault.database.first("SELECT asset_id FROM jobs" + lapsed + " LIMIT 1", {vault.clock()})) return;
    const Findings refusals{
        {.code = Code::conversion_failed,
         .message = concat("Each of ", max_attempts, " workers stopped answering while it converted this file."),
         .remedy = "Ask the grid's operator to run `admin regenerate --failed`."}};
    vault.database.transact(Lock::shared, [&](Sql& sql) {
        for (const storage::Row& row :
             sql.run("UPDATE jobs SET lease = NULL" + lapsed + " RETURNING asset_id, generator, attempts, least_rank",
                     {vault.clock()}))
            record_failure(sql, held_job_in(row), json_of(refusals).compact());
    });
}

bool has_workers(Vault& vault) {
    if (const std::scoped_lock lock(vault.doorbell.mutex); vault.doorbell.listeners > 0) return true;
    return vault.database.first("SELECT 1 FROM jobs WHERE attempts > 0 AND lease_expires > $1 LIMIT 1", {vault.clock()})
        .has_value();
}

}  // namespace meshsmith::grid
