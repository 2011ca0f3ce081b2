#pragma once

#include "server/grid/vault.hpp"

/// One job at most for each asset: make all its renditions.
namespace meshsmith::grid {

enum class Priority { upload, missing, regeneration };

inline constexpr int max_attempts = 3;

/// Later generators rank higher. A tag that is not meshsmith's ranks 0.
[[nodiscard]] std::int64_t rank_of(std::string_view generator);

/// False if the asset had a job already, which then keeps the more urgent priority and the higher rank.
/// Only workers of `least_rank` or more will be given it. Ring the doorbell once it is committed.
bool enqueue(storage::Sql& transaction, std::string_view asset_id, Priority priority, Time now,
             std::int64_t least_rank = 0);

struct Lease {
    std::string token;
    std::string asset_id;
};

struct Applicant {
    std::string worker;
    std::string generator;
    Time lease_length = 0;
    std::chrono::milliseconds patience{0};
    std::function<bool()> has_left = [] { return false; };
};

/// The most urgent job that is free or has lapsed, as soon as there is one.
[[nodiscard]] std::optional<Lease> lease_job(Vault& vault, const Applicant& applicant);

/// A job whose lease is in force, locked for the rest of the transaction.
struct HeldJob {
    std::string asset_id;
    std::string generator;
    std::int64_t attempts = 0;
    std::int64_t least_rank = 0;
};

[[nodiscard]] std::optional<HeldJob> hold_job(storage::Sql& transaction, std::string_view token, Time now);

/// Takes it off the queue, unless a later generator has been asked for meanwhile. Regions that show it are told.
void finish_job(storage::Sql& transaction, const HeldJob& job);

// Each of these is false if the lease has lapsed.
[[nodiscard]] bool renew_lease(Vault& vault, std::string_view token, Time lease_length);
[[nodiscard]] bool return_job(Vault& vault, std::string_view token);
/// Takes it back untried, and lets the jobs behind it go first for a while.
[[nodiscard]] bool postpone_job(Vault& vault, std::string_view token, Time delay);
/// `refusals` is a JSON list, kept for the creator once no retry is left.
[[nodiscard]] bool fail_job(Vault& vault, std::string_view token, std::string_view refusals, bool retry);

/// Fails the jobs whose last allowed lease has lapsed.
void give_up_on_lapsed_jobs(Vault& vault);

/// Whether a job that is queued now would be started soon.
[[nodiscard]] bool has_workers(Vault& vault);

}  // namespace meshsmith::grid
