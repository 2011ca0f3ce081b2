#include "server/grid/tables/copy.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace meshsmith::grid {
namespace {

using storage::Row;
using storage::Rows;

std::string joined(const std::vector<std::string>& words) {
    return words | std::views::join_with(',') | std::ranges::to<std::string>();
}

/// Each row is compared with what the destination says that it stored. Returns how many there were.
std::size_t copy_table(Sql& source, Sql& destination, const std::string& table) {
    std::vector<std::string> names;
    std::vector<std::string> fields;  // A `Row` cannot tell a null from empty text, so each value comes with a flag.
    for (const Row& column : source.run("SELECT name FROM pragma_table_info($1)", {table})) {
        names.push_back(column[0]);
        fields.push_back(concat(column[0], ", CAST(", column[0], " IS NULL AS INTEGER)"));
    }
    const std::string select =
        concat("SELECT ", joined(fields), ", rowid FROM ", table, " WHERE rowid > $1 ORDER BY rowid LIMIT 500");
    std::size_t count = 0;
    for (std::int64_t after = 0;;) {
        Rows rows = source.run(select, {after});
        if (rows.empty()) return count;
        after = rows.back().number(2 * names.size());
        storage::Values values;
        std::vector<std::string> tuples;
        for (Row& row : rows) {
            row.texts.pop_back();
            std::vector<std::string> places;
            for (std::size_t i = 0; i < row.texts.size(); i += 2) {
                values.push_back(row.number(i + 1) != 0 ? storage::Value() : storage::Value(row[i]));
                places.push_back(concat("$", values.size()));
            }
            tuples.push_back(concat("(", joined(places), ")"));
        }
        const Rows stored = destination.run(concat("INSERT INTO ", table, " (", joined(names), ") VALUES ",
                                                   joined(tuples), " RETURNING ", joined(fields)),
                                            values);
        if (!std::ranges::equal(rows, stored, {}, &Row::texts, &Row::texts))
            throw storage::Outage(concat("PostgreSQL changed a row of ", table, ". Make its database with UTF8."));
        count += rows.size();
    }
}

}  // namespace

std::optional<std::size_t> copy_tables(Sql& source, storage::Connection& destination) {
    // In the order that they were made, which puts each after those that it refers to.
    const auto tables = source.all<std::string>(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN "
        "('migrations', 'secrets') AND name NOT LIKE 'sqlite%' ORDER BY rowid");
    for (const std::string& table : tables)
        if (destination.has_rows("SELECT 1 FROM " + table + " LIMIT 1")) return std::nullopt;
    std::size_t rows = 0;
    for (const std::string& table : tables) rows += copy_table(source, destination, table);
    destination.run_script("ANALYZE " + joined(tables));
    return rows;
}

}  // namespace meshsmith::grid
