#include "server/grid/map.hpp"

#include "base/text.hpp"
#include "server/grid/notices.hpp"

namespace meshsmith::grid {
namespace {

void notify_around(storage::Sql& sql, std::string_view region) {
    notify(sql, region, {.subject = Subject::neighbours});
    for (const Neighbour& neighbour : neighbours_of(sql, region))
        notify(sql, neighbour.region, {.subject = Subject::neighbours});
}

}  // namespace

std::expected<void, std::string> place_region(Vault& vault, std::string_view region, const std::optional<Cell>& cell) {
    const storage::Values place = cell ? storage::Values{region, cell->x, cell->y} : storage::Values{region, {}, {}};
    std::optional<storage::Row> occupant;
    vault.database.transact(storage::Lock::exclusive, [&](storage::Sql& sql) {
        occupant = sql.first("SELECT name FROM regions WHERE name <> $1 AND x = $2 AND y = $3", place);
        if (occupant) return;
        notify_around(sql, region);
        sql.run(
            "INSERT INTO regions (name, x, y, heard_at) VALUES ($1, $2, $3, 0) "
            "ON CONFLICT (name) DO UPDATE SET x = excluded.x, y = excluded.y",
            place);
        notify_around(sql, region);
    });
    if (occupant)
        return std::unexpected(
            concat("The region ", in_quotes((*occupant)[0]), " is there. Move it first, or choose another place."));
    ring(vault.news_bell);
    return {};
}

std::vector<Neighbour> neighbours_of(storage::Sql& sql, std::string_view region) {
    std::vector<Neighbour> neighbours;
    for (const storage::Row& row :
         sql.run("SELECT b.name, b.x - a.x, b.y - a.y FROM regions a JOIN regions b ON b.x BETWEEN a.x - 1 AND a.x + 1 "
                 "AND b.y BETWEEN a.y - 1 AND a.y + 1 WHERE a.name = $1 AND b.name <> $1 ORDER BY b.name",
                 {region}))
        neighbours.push_back({.region = row[0], .side = {row.number(1), row.number(2)}});
    return neighbours;
}

void note_heard_from(Vault& vault, std::string_view region) {
    constexpr Time often_enough = 10'000;
    const Time now = vault.clock();
    if (std::abs(now - last_heard_from(vault.database, region).value_or(0)) < often_enough) return;
    vault.database.transact(storage::Lock::shared, [&](storage::Sql& sql) {
        sql.run(
            "INSERT INTO regions (name, heard_at) VALUES ($1, $2) "
            "ON CONFLICT (name) DO UPDATE SET heard_at = excluded.heard_at",
            {region, now});
    });
}

std::optional<Time> last_heard_from(storage::Sql& sql, std::string_view region) {
    return sql.first("SELECT heard_at FROM regions WHERE name = $1", {region}).transform([](const storage::Row& row) {
        return row.number(0);
    });
}

Json list_regions(Vault& vault) {
    Json regions = Json::array();
    for (const storage::Row& row : vault.database.run("SELECT name, x, y, heard_at FROM regions ORDER BY name"))
        regions.push_back(Json::object(
            {{"region", row[0]},
             {"at", row[1].empty() ? Json() : Json(concat(row[1], ",", row[2]))},
             {"silentSeconds",
              row.number(3) == 0 ? Json() : Json(std::max<Time>(vault.clock() - row.number(3), 0) / 1000)}}));
    return Json::object({{"regions", regions}});
}

}  // namespace meshsmith::grid
