#include "server/grid/move.hpp"

#include <algorithm>
#include <ranges>

#include <fcntl.h>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace meshsmith::grid {
namespace {

namespace fs = std::filesystem;
using storage::Row;
using storage::Rows;
using storage::Sql;

constexpr std::size_t moved_at_once = 500;

/// SQLite writes to a database that it opens, and so do migrations. They are given this copy. It holds the signing key,
/// so it lies in the grid's own folder, where the next move removes one that was left.
class Snapshot {
public:
    explicit Snapshot(const fs::path& data) : folder_(data / "being-moved") {
        remove();
        std::error_code error;
        if (fs::create_directory(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);
        for (const char* name : {"vault-id", "grid.sqlite", "grid.sqlite-wal"})
            if (!error && fs::exists(data / name, error)) fs::copy_file(data / name, folder_ / name, error);
        if (!error) return;
        remove();
        throw storage::Outage(os::file_error("copy the database to", folder_, error).message);
    }
    Snapshot(const Snapshot&) = delete;
    Snapshot& operator=(const Snapshot&) = delete;
    ~Snapshot() { remove(); }

    [[nodiscard]] const fs::path& folder() const { return folder_; }

private:
    void remove() const {
        std::error_code ignored;
        fs::remove_all(folder_, ignored);
    }

    fs::path folder_;
};

/// Whoever has an SQLite file open holds a lock on it, so this fails while any does, and then keeps all out.
bool lock_whole(const os::Descriptor& file) {
    flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(file.get(), F_OFD_SETLK, &lock) == 0;
}

std::string joined(const std::vector<std::string>& words) {
    return words | std::views::join_with(',') | std::ranges::to<std::string>();
}

/// In the order that they were made, which puts each after those that it refers to.
std::vector<std::string> tables_to_copy(Sql& source) {
    std::vector<std::string> tables;
    for (const Row& row : source.run("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN "
                                     "('migrations', 'secrets') AND name NOT LIKE 'sqlite%' ORDER BY rowid"))
        tables.push_back(row[0]);
    return tables;
}

bool has_rows(Sql& sql, const std::vector<std::string>& tables) {
    return std::ranges::any_of(
        tables, [&](const std::string& table) { return sql.first("SELECT 1 FROM " + table + " LIMIT 1").has_value(); });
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
        concat("SELECT ", joined(fields), ", rowid FROM ", table, " WHERE rowid > $1 ORDER BY rowid LIMIT $2");
    std::size_t count = 0;
    for (std::int64_t after = 0;;) {
        Rows rows = source.run(select, {after, moved_at_once});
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

struct Copied {
    std::size_t blobs = 0;
    std::uint64_t bytes = 0;
    std::size_t written = 0;  ///< The others were there from an earlier run.
    std::size_t lost_assets = 0;
    std::size_t lost_renditions = 0;
};

void copy_blob(Vault& source, const Vault& destination, const Blob& blob, Copied& copied) {
    const auto has_arrived = [&] {
        const std::optional<Bytes> bytes = destination.blobs->get(blob.id);
        return bytes && sha256(*bytes) == blob.sha256;
    };
    if (!has_arrived()) {
        const std::optional<Bytes> bytes = read_blob(source, blob);
        if (!bytes) {
            const bool is_upload =
                source.database.first("SELECT 1 FROM assets WHERE blob_id = $1", {blob.id}).has_value();
            ++(is_upload ? copied.lost_assets : copied.lost_renditions);
            return;
        }
        destination.blobs->put(blob.id, *bytes, storage::Durability::durable);
        if (!has_arrived())
            throw storage::Outage(concat("The bucket gave back other bytes for ", blob.id, ". Run this again."));
        ++copied.written;
    }
    ++copied.blobs;
    copied.bytes += blob.length;
}

Copied copy_blobs(Vault& source, const Vault& destination) {
    Copied copied;
    for (std::string after;;) {
        const Rows rows = source.database.run("SELECT id, length, sha256 FROM blobs WHERE id > $1 ORDER BY id LIMIT $2",
                                              {after, moved_at_once});
        if (rows.empty()) return copied;
        after = rows.back()[0];
        for (const Row& row : rows) copy_blob(source, destination, blob_in(row), copied);
    }
}

/// The destination keeps a vault id of its own, so that neither half of it can be paired with half of the source.
std::expected<Json, std::string> copy_vault(Vault& source, Vault& destination, const fs::path& data) {
    const std::string origin = secret_of(source.database, "vault").value();
    const std::vector<std::string> tables = tables_to_copy(source.database);
    const auto mark_as_moved = [&] {
        storage::write_private_file(data / moved_mark_name,
                                    bytes_of("This folder's grid has been moved to a bucket.\n"),
                                    storage::Durability::durable);
    };
    if (secret_of(destination.database, "moved-from") == origin) {
        mark_as_moved();
        return std::unexpected(
            "This folder has been moved there already. Start the grid on the database and the bucket.");
    }
    // Only one that a move made will do: no grid can be running on it.
    const std::unexpected<std::string> occupied(
        "That database holds another grid, or one has been started on it. Give an empty database and bucket.");
    bool is_free = false;
    destination.database.transact(storage::Lock::exclusive, [&](Sql& sql) {
        is_free =
            sql.first("UPDATE secrets SET value = $1 WHERE name = 'moving-from' AND value IN ('', $1) RETURNING name",
                      {origin})
                .has_value();
    });
    if (!is_free) return occupied;

    const Copied copied = copy_blobs(source, destination);
    // Before the copy opens, so that there is never a moment when both would serve.
    mark_as_moved();
    std::size_t rows = 0;
    destination.database.transact(storage::Lock::exclusive, [&](storage::Connection& sql) {
        is_free = !has_rows(sql, tables);
        if (!is_free) return;
        for (const std::string& table : tables) rows += copy_table(source.database, sql, table);
        sql.run("UPDATE secrets SET value = $1 WHERE name = 'tickets'", {source.signing_key});
        sql.run("UPDATE secrets SET name = 'moved-from' WHERE name = 'moving-from'");
        sql.run_script("ANALYZE " + joined(tables));
    });
    if (!is_free) return occupied;
    return Json::object({{"rows", rows},
                         {"blobs", copied.blobs},
                         {"bytes", copied.bytes},
                         {"blobsWritten", copied.written},
                         {"lostAssets", copied.lost_assets},
                         {"lostRenditions", copied.lost_renditions}});
}

}  // namespace

std::expected<Json, std::string> move_vault(const VaultLocation& location) {
    if (location.data.empty() || location.database.empty() || location.bucket.url.empty())
        return std::unexpected("A move needs --data to take the grid from, and --database and --bucket to put it in.");
    const fs::path data = location.data;
    const os::Descriptor file(open((data / "grid.sqlite").c_str(), O_RDWR | O_CLOEXEC));
    if (!file && errno != ENOENT)
        return std::unexpected(os::file_error("lock", data / "grid.sqlite", {errno, std::generic_category()}).message);
    if (std::error_code error; !file || !fs::exists(data / "vault-id", error))
        return std::unexpected(concat(location.data, " holds no grid on SQLite. Give the folder that `serve` used."));
    if (!lock_whole(file))
        return std::unexpected(concat("The grid in ", location.data, " is in use. Stop it, and run this again."));

    const Snapshot snapshot(data);
    auto source = open_vault({.data = snapshot.folder()}, IfMissing::refuse);
    if (!source) return std::unexpected(std::move(source.error()));
    (*source)->blobs = std::make_unique<storage::BlobFolder>(data / "blobs");
    return open_vault(location, IfMissing::receive).and_then([&](const auto& destination) {
        return copy_vault(**source, *destination, data);
    });
}

}  // namespace meshsmith::grid
