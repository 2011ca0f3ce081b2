#pragma once

#include <condition_variable>
#include <expected>
#include <mutex>

#include "server/protocol/ticket.hpp"
#include "server/storage/blob_folder.hpp"
#include "server/storage/bucket_location.hpp"
#include "server/storage/database.hpp"

/// The grid keeps every asset, and is the only service that does. Failures of its storage are thrown as
/// `storage::Outage`.
namespace meshsmith::grid {

using protocol::Time;

struct VaultLocation {
    std::string data;                ///< The folder of blobs, and of the SQLite file if there is no `database`.
    std::string database;            ///< A PostgreSQL URL.
    storage::BucketLocation bucket;  ///< With a URL, it holds the blobs, and `data` is not used.
};

/// Rung when there is something new, so that those who wait in this process need not poll for it.
struct Doorbell {
    std::mutex mutex;
    std::condition_variable rung;
    std::uint64_t rings = 0;
    int listeners = 0;
};

void ring(Doorbell& doorbell);

/// Asks `is_over` at once, at each ring, and five times a second for what another process has done.
void wait_by(Doorbell& doorbell, std::chrono::milliseconds patience, const std::function<bool()>& is_over);

/// A database and its blobs. A blob's file is written before its row and removed after it, so a row's file is whole.
struct Vault {
    storage::Database database;
    std::unique_ptr<storage::Blobs> blobs;
    protocol::Clock clock;
    std::string signing_key;
    bool is_new = false;  ///< Opening it made it.
    Doorbell doorbell;    ///< For jobs.
    Doorbell news_bell;   ///< For notices to regions.
};

/// To `receive` is to create, or to open what a move has left unfinished.
enum class IfMissing { create, refuse, receive };

/// A file that `move` leaves in a folder. No grid opens the folder then, since its uploads would reach no one.
inline constexpr const char* moved_mark_name = "moved-to-bucket";

/// Migrates it if need be. The error says why it cannot be used, and what to do.
[[nodiscard]] std::expected<std::unique_ptr<Vault>, std::string> open_vault(
    const VaultLocation& location, IfMissing if_missing, protocol::Clock clock = protocol::system_time);

[[nodiscard]] std::optional<std::string> secret_of(storage::Sql& sql, std::string_view name);

struct Blob {
    std::string id;
    std::uint64_t length = 0;
    std::string sha256;
};

/// From the columns `id, length, sha256` of `blobs`, starting at `first`.
[[nodiscard]] Blob blob_in(const storage::Row& row, std::size_t first = 0);

/// Bytes that are stored, and not yet in the database.
struct StagedBlob {
    Blob blob;
    ByteView bytes;
    storage::Durability durability{};
    Time staged_at = 0;
};

/// No lock can order calls to a bucket, so time keeps `collect` from what is being stored: a blob gets its row within
/// an hour or never, and one without a row is left for a day.
inline constexpr Time longest_remote_staging = Time{3600} * 1000;
inline constexpr Time least_remote_orphan_age = 24 * longest_remote_staging;

[[nodiscard]] StagedBlob stage_blob(const Vault& vault, ByteView bytes, storage::Durability durability);
void commit_blob(const Vault& vault, storage::Sql& transaction, const StagedBlob& staged);

/// Its file is there, and of the right length.
[[nodiscard]] bool is_present(const Vault& vault, const Blob& blob);

/// A bucket keeps giving other bytes than a blob's. The fault may be on their way, so it is no reason to remove any.
struct Garbled : storage::Outage {
    using Outage::Outage;
};

/// Nothing if it is missing, or is a file that fails its checksum. From a bucket, that is thrown as `Garbled`.
[[nodiscard]] std::optional<Bytes> read_blob(const Vault& vault, const Blob& blob);

void add_mentions(storage::Sql& transaction, std::string_view holder, const std::vector<std::string>& ids);

}  // namespace meshsmith::grid
