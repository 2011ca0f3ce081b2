#pragma once

#include "base/json_view.hpp"
#include "server/grid/vault.hpp"

/// What operators do. Each is safe beside running services, and docs/operators/operations.md describes its report.
namespace meshsmith::grid {

inline constexpr double default_grace_days = 30;
inline constexpr double default_ticket_seconds = 8 * 3600;

/// Runs a task by its name, with its options as JSON. The error says what is wrong with them.
[[nodiscard]] std::expected<Json, std::string> run_task(Vault& vault, std::string_view task, JsonView options);

[[nodiscard]] Json list_jobs(Vault& vault);

/// Queues whatever an older generator than this one made or failed on, and whatever is missing.
[[nodiscard]] Json regenerate(Vault& vault, std::string_view generator, bool retry_failed);

/// Makes one of each set of blobs whose bytes are equal serve for all.
[[nodiscard]] Json dedup(Vault& vault);

/// Removes the renditions that were superseded before `cutoff` and that nothing names, the blobs that nothing
/// uses, and the files from before then that no blob has.
[[nodiscard]] Json collect(Vault& vault, Time cutoff);

/// Reads every blob. It reports canonical ones that are lost, and asks again for renditions that are.
[[nodiscard]] Json verify(Vault& vault);

}  // namespace meshsmith::grid
