#include "server/grid/vault.hpp"

#include <fcntl.h>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "server/grid/schema.hpp"
#include "server/storage/bucket.hpp"

namespace meshsmith::grid {
namespace {

namespace fs = std::filesystem;

using Opened = std::expected<std::unique_ptr<Vault>, std::string>;

constexpr const char* mark_name = "vault-id";
constexpr const char* migrated_further = "A later release of meshsmith has migrated this database. Use that release.";

void add_secrets(Vault& vault, storage::Sql& transaction, std::string_view vault_id) {
    transaction.run("INSERT INTO secrets (name, value) VALUES ('vault', $1), ('tickets', $2)",
                    {vault_id, protocol::new_signing_key()});
    vault.is_new = true;
}

/// The folder and the database carry one id. Paired wrongly, `collect` would take every blob for an orphan.
bool pair_up(Vault& vault, const fs::path& folder) {
    const fs::path mark = folder / mark_name;
    bool paired = false;
    vault.database.transact(storage::Lock::exclusive, [&](storage::Sql& sql) {
        if (!secret_of(sql, "vault")) {
            // Beside its own SQLite file, a mark can only be from a first start that was cut short.
            if (fs::exists(folder / "blobs") || (vault.database.is_postgres() && fs::exists(mark))) return;
            const std::string id = random_id();
            storage::write_private_file(mark, bytes_of(id), storage::Durability::durable);
            add_secrets(vault, sql, id);
        }
        const auto marked = os::read_file(mark, null_id.size());
        paired = marked && text_of(marked->bytes) == secret_of(sql, "vault");
        vault.signing_key = secret_of(sql, "tickets").value();
    });
    return paired;
}

/// The same, with no call to the bucket inside a transaction. The database says `unmarked` until the bucket has its id,
/// so a start that is cut short, or another at the same moment, finishes the work.
bool pair_up(Vault& vault, const storage::Bucket& bucket, IfMissing if_missing) {
    if (!bucket.read_marker(mark_name) && !bucket.has_blobs()) {
        vault.database.transact(storage::Lock::exclusive, [&](storage::Sql& sql) {
            if (secret_of(sql, "vault")) return;
            add_secrets(vault, sql, random_id());
            sql.run("INSERT INTO secrets (name, value) VALUES ('unmarked', '')");
            if (if_missing == IfMissing::receive)
                sql.run("INSERT INTO secrets (name, value) VALUES ('moving-from', '')");
        });
        if (secret_of(vault.database, "unmarked"))
            bucket.write_marker(mark_name, secret_of(vault.database, "vault").value());
    }
    const std::optional<std::string> mark = bucket.read_marker(mark_name);
    if (!mark || mark != secret_of(vault.database, "vault")) return false;
    vault.database.transact(storage::Lock::shared, [](storage::Sql& sql) {
        sql.run("DELETE FROM secrets WHERE name = 'unmarked'");
        // A folder that was copied to the bucket has the same id, and must pair no longer.
        sql.run("INSERT INTO secrets (name, value) VALUES ('in-bucket', '') ON CONFLICT DO NOTHING");
    });
    vault.signing_key = secret_of(vault.database, "tickets").value();
    return true;
}

Opened open_in_bucket(const VaultLocation& location, IfMissing if_missing, protocol::Clock clock) {
    if (location.database.empty())
        return std::unexpected("A grid with a bucket keeps the rest in PostgreSQL. Give --database too.");
    const fs::path folder = location.data;
    if (std::error_code error; if_missing != IfMissing::receive && !folder.empty() &&
                               fs::exists(folder / "grid.sqlite", error) &&
                               !fs::exists(folder / moved_mark_name, error))
        return std::unexpected(concat("The grid in ", location.data,
                                      " is on SQLite, and has not been moved to a bucket. Run `meshsmith admin move` "
                                      "first, or give another folder."));
    auto address = storage::address_of(location.bucket);
    if (!address) return std::unexpected(std::move(address.error()));
    auto blobs = std::make_unique<storage::Bucket>(location.bucket, std::move(*address));
    const storage::Bucket& bucket = *blobs;
    if (!bucket.read_marker(mark_name) && if_missing == IfMissing::refuse)
        return std::unexpected("The bucket holds no grid. Give the --bucket that `serve` or `grid` uses.");

    std::unique_ptr<Vault> vault(new Vault{
        .database = storage::Database(location.database), .blobs = std::move(blobs), .clock = std::move(clock)});
    if (!storage::migrate(vault->database, migrations())) return std::unexpected(migrated_further);
    if (!pair_up(*vault, bucket, if_missing))
        return std::unexpected(
            "The bucket and the database belong to different grids. Give the pair that were made together.");
    if (if_missing != IfMissing::receive && secret_of(vault->database, "moving-from"))
        return std::unexpected("A move to this database has not finished. Run `meshsmith admin move` again.");
    return vault;
}

Opened open_in_folder(const VaultLocation& location, IfMissing if_missing, protocol::Clock clock) {
    const fs::path folder = fs::absolute(location.data);
    const fs::path sqlite = folder / "grid.sqlite";
    const bool embedded = location.database.empty();
    std::error_code error;
    if (fs::exists(folder / moved_mark_name, error))
        return std::unexpected(
            concat("The grid in ", location.data, " has been moved to a bucket. Give its --database and --bucket. ",
                   "To go back to the grid as it was before the move, delete the file ", moved_mark_name, " there."));
    const bool is_marked = fs::exists(folder / mark_name, error);
    if (!is_marked && if_missing == IfMissing::refuse)
        return std::unexpected(
            concat(location.data, " is not a grid's data folder. Give the one that `serve` or `grid` uses."));
    if (is_marked && embedded != fs::exists(sqlite, error))
        return std::unexpected(concat("The grid in ", location.data,
                                      embedded ? " has no SQLite file. If it is on PostgreSQL, give its --database."
                                               : " is on SQLite. Leave out --database, or give another folder."));
    if (fs::create_directories(folder, error); error)
        return std::unexpected(os::file_error("make", folder, error).message);
    // It holds the key that signs tickets, and SQLite gives its other files the same mode.
    if (embedded) os::Descriptor(open(sqlite.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)).close();

    std::unique_ptr<Vault> vault(
        new Vault{.database = storage::Database(embedded ? sqlite.string() : location.database),
                  .blobs = std::make_unique<storage::BlobFolder>(folder / "blobs"),
                  .clock = std::move(clock)});
    if (!storage::migrate(vault->database, migrations())) return std::unexpected(migrated_further);
    if (secret_of(vault->database, "in-bucket"))
        return std::unexpected("This database's blobs are in a bucket, and no longer in a folder. Give its --bucket.");
    if (!pair_up(*vault, folder))
        return std::unexpected(
            concat("The folder ", location.data,
                   " and the database belong to different grids. Give the pair that were made together."));
    return vault;
}

}  // namespace

Opened open_vault(const VaultLocation& location, IfMissing if_missing, protocol::Clock clock) {
    if (!location.database.empty() && !storage::is_postgres_url(location.database))
        return std::unexpected("--database must be a URL that starts with postgresql://. Leave it out to use SQLite.");
    return (location.bucket.url.empty() ? open_in_folder : open_in_bucket)(location, if_missing, std::move(clock));
}

std::optional<std::string> secret_of(storage::Sql& sql, std::string_view name) {
    return sql.first("SELECT value FROM secrets WHERE name = $1", {name}).transform([](const storage::Row& row) {
        return row[0];
    });
}

Blob blob_in(const storage::Row& row, std::size_t first) {
    return {.id = row[first], .length = static_cast<std::uint64_t>(row.number(first + 1)), .sha256 = row[first + 2]};
}

StagedBlob stage_blob(const Vault& vault, ByteView bytes, storage::Durability durability) {
    StagedBlob staged{
        {.id = random_id(), .length = bytes.size(), .sha256 = sha256(bytes)}, bytes, durability, vault.clock()};
    vault.blobs->put(staged.blob.id, bytes, durability);
    return staged;
}

void commit_blob(const Vault& vault, storage::Sql& transaction, const StagedBlob& staged) {
    if (vault.blobs->is_remote()) {
        if (vault.clock() - staged.staged_at > longest_remote_staging)
            throw storage::Outage("Over an hour has passed since these bytes were sent to the bucket. Try again.");
    } else if (!is_present(vault, staged.blob)) {
        // `collect` took it for an orphan. It cannot again, as it never runs beside a transaction.
        vault.blobs->put(staged.blob.id, staged.bytes, staged.durability);
    }
    transaction.run("INSERT INTO blobs (id, length, sha256) VALUES ($1, $2, $3)",
                    {staged.blob.id, staged.blob.length, staged.blob.sha256});
}

bool is_present(const Vault& vault, const Blob& blob) {
    return vault.blobs->size_of(blob.id) == blob.length;
}

std::optional<Bytes> read_blob(const Vault& vault, const Blob& blob) {
    for (int attempt = 0; attempt < 2; ++attempt) {
        std::optional<Bytes> bytes = vault.blobs->get(blob.id);
        if (bytes && sha256(*bytes) == blob.sha256) return bytes;
        if (!bytes || !vault.blobs->is_remote()) return std::nullopt;
    }
    throw Garbled(concat("The bucket gives wrong bytes for the blob ", blob.id, ". If it lasts, run `admin verify`."));
}

void add_mentions(storage::Sql& transaction, std::string_view holder, const std::vector<std::string>& ids) {
    for (const std::string& id : ids)
        transaction.run("INSERT INTO mentions (holder, named_id) VALUES ($1, $2) ON CONFLICT DO NOTHING", {holder, id});
}

void ring(Doorbell& doorbell) {
    const std::scoped_lock lock(doorbell.mutex);
    ++doorbell.rings;
    doorbell.rung.notify_all();
}

void wait_by(Doorbell& doorbell, std::chrono::milliseconds patience, const std::function<bool()>& is_over) {
    constexpr std::chrono::milliseconds poll_interval{200};
    const auto give_up = std::chrono::steady_clock::now() + patience;
    const auto count_listener = [&](int change) {
        const std::scoped_lock lock(doorbell.mutex);
        doorbell.listeners += change;
        return doorbell.rings;
    };
    std::uint64_t heard = count_listener(1);
    const std::shared_ptr<void> leaving(nullptr, [&](void*) { count_listener(-1); });
    while (!is_over() && std::chrono::steady_clock::now() < give_up) {
        std::unique_lock lock(doorbell.mutex);
        doorbell.rung.wait_for(lock, poll_interval, [&] { return doorbell.rings != heard; });
        heard = doorbell.rings;
    }
}

}  // namespace meshsmith::grid
