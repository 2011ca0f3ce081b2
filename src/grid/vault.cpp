#include "grid/vault.hpp"

#include <fcntl.h>

#include "core/bytes.hpp"
#include "core/hash.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "grid/schema.hpp"
#include "store/descriptor.hpp"
#include "store/files.hpp"

namespace meshsmith::grid {
namespace {

namespace fs = std::filesystem;

/// The folder and the database carry one id. Paired wrongly, `collect` would take every blob for an orphan.
bool pair_up(Vault& vault, const fs::path& folder) {
    const fs::path mark = folder / "vault-id";
    bool paired = false;
    vault.database.transact(store::Lock::exclusive, [&](store::Sql& sql) {
        const auto secret = [&](std::string_view name) {
            return sql.first("SELECT value FROM secrets WHERE name = $1", {name});
        };
        if (!secret("vault")) {
            // Beside its own SQLite file, a mark can only be from a first start that was cut short.
            if (fs::exists(folder / "blobs") || (vault.database.is_postgres() && fs::exists(mark))) return;
            const std::string id = random_id();
            vault.is_new = true;
            store::write_private_file(mark, bytes_of(id), store::Durability::durable);
            sql.run("INSERT INTO secrets (name, value) VALUES ('vault', $1), ('tickets', $2)",
                    {id, protocol::new_signing_key()});
        }
        const auto marked = store::read_file(mark, null_id.size());
        paired = marked && text_of(marked->bytes) == (*secret("vault"))[0];
        vault.signing_key = (*secret("tickets"))[0];
    });
    return paired;
}

}  // namespace

std::expected<std::unique_ptr<Vault>, std::string> open_vault(const VaultLocation& location, IfMissing if_missing,
                                                              protocol::Clock clock) {
    const fs::path folder = fs::absolute(location.data);
    const fs::path sqlite = folder / "grid.sqlite";
    const bool embedded = location.database.empty();
    if (!embedded && !store::is_postgres_url(location.database))
        return std::unexpected("--database must be a URL that starts with postgresql://. Leave it out to use SQLite.");

    std::error_code error;
    const bool is_marked = fs::exists(folder / "vault-id", error);
    if (!is_marked && if_missing == IfMissing::refuse)
        return std::unexpected(
            concat(location.data, " is not a grid's data folder. Give the one that `serve` or `grid` uses."));
    if (is_marked && embedded != fs::exists(sqlite, error))
        return std::unexpected(concat("The grid in ", location.data,
                                      embedded ? " has no SQLite file. If it is on PostgreSQL, give its --database."
                                               : " is on SQLite. Leave out --database, or give another folder."));
    if (fs::create_directories(folder, error); error)
        return std::unexpected(store::file_error("make", folder, error).message);
    // It holds the key that signs tickets, and SQLite gives its other files the same mode.
    if (embedded) store::Descriptor(open(sqlite.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)).close();

    std::unique_ptr<Vault> vault(new Vault{.database = store::Database(embedded ? sqlite.string() : location.database),
                                           .blobs = store::BlobFolder(folder / "blobs"),
                                           .clock = std::move(clock)});
    if (!store::migrate(vault->database, migrations()))
        return std::unexpected("A later release of meshsmith has migrated this database. Use that release.");
    if (!pair_up(*vault, folder))
        return std::unexpected(
            concat("The folder ", location.data,
                   " and the database belong to different grids. Give the pair that were made together."));
    return vault;
}

Blob blob_in(const store::Row& row, std::size_t first) {
    return {.id = row[first], .length = static_cast<std::uint64_t>(row.number(first + 1)), .sha256 = row[first + 2]};
}

StagedBlob stage_blob(const Vault& vault, ByteView bytes, store::Durability durability) {
    StagedBlob staged{{.id = random_id(), .length = bytes.size(), .sha256 = sha256(bytes)}, bytes, durability};
    vault.blobs.put(staged.blob.id, bytes, durability);
    return staged;
}

void commit_blob(const Vault& vault, store::Sql& transaction, const StagedBlob& staged) {
    // `collect` may have taken it for an orphan. It cannot again, as it never runs beside a transaction.
    if (!is_present(vault, staged.blob)) vault.blobs.put(staged.blob.id, staged.bytes, staged.durability);
    transaction.run("INSERT INTO blobs (id, length, sha256) VALUES ($1, $2, $3)",
                    {staged.blob.id, staged.blob.length, staged.blob.sha256});
}

bool is_present(const Vault& vault, const Blob& blob) {
    return vault.blobs.size_of(blob.id) == blob.length;
}

std::optional<Bytes> read_blob(const Vault& vault, const Blob& blob) {
    std::optional<Bytes> bytes = vault.blobs.get(blob.id);
    return bytes && sha256(*bytes) == blob.sha256 ? std::move(bytes) : std::nullopt;
}

void add_mentions(store::Sql& transaction, std::string_view holder, const std::vector<std::string>& ids) {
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
