#pragma once

#include "base/json.hpp"
#include "server/grid/vault.hpp"

/// Which regions the grid knows, and which lie side by side.
namespace meshsmith::grid {

/// A square of the map. X runs east and Y north, as within a region.
struct Cell {
    std::int64_t x = 0;
    std::int64_t y = 0;
};

struct Neighbour {
    std::string region;
    Cell side;  ///< From -1 to 1 on each axis.
};

/// Without a cell, it takes the region off the map. The error names the region that is in the way.
[[nodiscard]] std::expected<void, std::string> place_region(Vault& vault, std::string_view region,
                                                            const std::optional<Cell>& cell);

[[nodiscard]] std::vector<Neighbour> neighbours_of(storage::Sql& sql, std::string_view region);

void note_heard_from(Vault& vault, std::string_view region);

/// When a region last asked for news. Nothing if the grid does not know it.
[[nodiscard]] std::optional<Time> last_heard_from(storage::Sql& sql, std::string_view region);

[[nodiscard]] Json list_regions(Vault& vault);

}  // namespace meshsmith::grid
