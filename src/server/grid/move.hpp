#pragma once

#include "base/json.hpp"
#include "server/grid/vault.hpp"

namespace meshsmith::grid {

/// Copies the grid in `location.data`, which is on SQLite and not running, to the location's database and bucket.
/// The folder is left as it was, but for a mark. Until the copy is whole no grid opens it, and this may be run again.
[[nodiscard]] std::expected<Json, std::string> move_vault(const VaultLocation& location);

}  // namespace meshsmith::grid
