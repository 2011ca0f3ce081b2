#pragma once

#include "base/text.hpp"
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

[[nodiscard]] inline std::vector<KnownRegion> all_regions(Sql& sql) {
    return sql.all<KnownRegion>("SELECT name, x || ',' || y, heard_at FROM regions ORDER BY name");
}

[[nodiscard]] inline std::vector<Neighbour> neighbours_of(Sql& sql, std::string_view region) {
    return sql.all<Neighbour>(
        "SELECT b.name, b.x - a.x, b.y - a.y FROM regions a JOIN regions b ON b.x BETWEEN a.x - 1 AND a.x + 1 "
        "AND b.y BETWEEN a.y - 1 AND a.y + 1 WHERE a.name = $1 AND b.name <> $1 ORDER BY b.name",
        {region});
}

/// Nothing if the grid does not know the region.
[[nodiscard]] inline std::optional<Time> last_heard_from(Sql& sql, std::string_view region) {
    return sql.one<Time>("SELECT heard_at FROM regions WHERE name = $1", {region});
}

inline void note_heard_from(Store& store, std::string_view region) {
    constexpr Time often_enough = 10'000;
    const Time now = store.clock();
    if (std::abs(now - last_heard_from(store.database, region).value_or(0)) < often_enough) return;
    const char* save =
        "INSERT INTO regions (name, heard_at) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET heard_at = $2";
    store.database.transact([&](Sql& sql) { sql.run(save, {region, now}); });
}

/// Tells a region only where to look, so a repeat is harmless.
struct Notice {
    std::string subject;  ///< "asset", "object" or "neighbours".
    std::string id;
};

/// Notify `Store::new_notices` once it is committed.
inline void add_notice(Sql& sql, std::string_view region, const Notice& notice) {
    // The update takes the row's lock, so that no one takes the notice before what it is about is committed.
    sql.run("INSERT INTO notices VALUES ($1, $2, $3) ON CONFLICT (region, subject, id) DO UPDATE SET id = $3",
            {region, notice.subject, notice.id});
}

/// Each notice is given once, so a region whose call fails must assume that it missed some.
[[nodiscard]] inline std::vector<Notice> take_notices(Store& store, std::string_view region) {
    if (!store.database.has_rows("SELECT 1 FROM notices WHERE region = $1 LIMIT 1", {region})) return {};
    return store.database.transact([&](Sql& sql) {
        return sql.all<Notice>("DELETE FROM notices WHERE region = $1 RETURNING subject, id", {region});
    });
}

/// Without a cell, it takes the region off the map. The error names the region that is in the way.
[[nodiscard]] inline std::expected<void, std::string> place_region(Store& store, std::string_view region,
                                                                   const std::optional<Cell>& cell) {
    const storage::Values place = cell ? storage::Values{region, cell->x, cell->y} : storage::Values{region, {}, {}};
    const auto notify_around = [&](Sql& sql) {
        add_notice(sql, region, {"neighbours"});
        for (const Neighbour& neighbour : neighbours_of(sql, region)) add_notice(sql, neighbour.region, {"neighbours"});
    };
    std::optional<std::string> occupant;
    store.database.transact(Lock::exclusive, [&](Sql& sql) {
        occupant = sql.one<std::string>("SELECT name FROM regions WHERE name <> $1 AND x = $2 AND y = $3", place);
        if (occupant) return;
        notify_around(sql);
        sql.run("INSERT INTO regions VALUES ($1, $2, $3, 0) ON CONFLICT (name) DO UPDATE SET x = $2, y = $3", place);
        notify_around(sql);
    });
    if (occupant)
        return std::unexpected(
            concat("The region ", in_quotes(*occupant), " is there. Move it first, or choose another place."));
    store.new_notices.notify();
    return {};
}

}  // namespace meshsmith::grid
