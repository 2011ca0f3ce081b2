#pragma once

#include "server/grid/store.hpp"

namespace meshsmith::grid {

/// Copies the grid in `location.data`, which is on SQLite and not running, to the location's database and bucket.
/// The folder is left as it was, but for `moved_marker`. Until the copy is whole no grid opens it, and this may be run
/// again.
[[nodiscard]] std::expected<Json, std::string> move_store(const StoreLocation& location);

}  // namespace meshsmith::grid
