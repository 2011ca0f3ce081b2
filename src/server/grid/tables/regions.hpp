#pragma once

#include "server/grid/store.hpp"

/// The tables `regions`, which is the map, and `notices`, of what each region has yet to be told.
namespace meshsmith::grid {

/// A square of the map. X runs east and Y north, as within a region.
struct Cell {
    std::int64_t x = 0;
    std::int64_t y = 0;
};

struct KnownRegion {
    std::string name;
    std::string place;  ///< "X,Y", or empty if it is not on the map.
    Time heard_at = 0;  ///< When it last asked for news, or 0.
};

struct Neighbour {
    std::string region;
    Cell side;  ///< From -1 to 1 on each axis.
};

/// Without a cell, it takes the region off the map. The error names the region that is in the way.
[[nodiscard]] std::expected<void, std::string> place_region(Store& store, std::string_view region,
                                                            const std::optional<Cell>& cell);

[[nodiscard]] std::vector<KnownRegion> all_regions(Sql& sql);
[[nodiscard]] std::vector<Neighbour> neighbours_of(Sql& sql, std::string_view region);

void note_heard_from(Store& store, std::string_view region);

/// Nothing if the grid does not know the region.
[[nodiscard]] std::optional<Time> last_heard_from(Sql& sql, std::string_view region);

/// Tells a region only where to look, so a repeat is harmless.
struct Notice {
    std::string subject;  ///< "asset", "object" or "neighbours".
    std::string id;
};

/// Notify `Store::new_notices` once it is committed.
void add_notice(Sql& sql, std::string_view region, const Notice& notice);

/// Each notice is given once, so a region whose call fails must assume that it missed some.
[[nodiscard]] std::vector<Notice> take_notices(Store& store, std::string_view region);

}  // namespace meshsmith::grid
