#pragma once

#include <condition_variable>
#include <expected>
#include <mutex>

#include "protocol/ticket.hpp"
#include "store/blob_folder.hpp"
#include "store/database.hpp"

/// The grid keeps every asset, and is the only service that does. Failures of its storage are thrown as
/// `store::Outage`.
namespace meshsmith::grid {

using protocol::Time;

struct VaultLocation {
    std::string data;      ///< The folder of blobs, and of the SQLite file if there is no `database`.
    std::string database;  ///< A PostgreSQL URL.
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
    store::Database database;
    store::BlobFolder blobs;
    protocol::Clock clock;
    std::string signing_key;
    bool is_new = false;  ///< Opening it made it.
    Doorbell doorbell;    ///< For jobs.
    Doorbell news_bell;   ///< For notices to regions.
};

enum class IfMissing { create, refuse };

/// Migrates it if need be. The error says why it cannot be used, and what to do.
[[nodiscard]] std::expected<std::unique_ptr<Vault>, std::string> open_vault(
    const VaultLocation& location, IfMissing if_missing, protocol::Clock clock = protocol::system_time);

struct Blob {
    std::string id;
    std::uint64_t length = 0;
    std::string sha256;
};

/// From the columns `id, length, sha256` of `blobs`, starting at `first`.
[[nodiscard]] Blob blob_in(const store::Row& row, std::size_t first = 0);

/// Bytes that are on disk, and not yet in the database.
struct StagedBlob {
    Blob blob;
    ByteView bytes;
    store::Durability durability{};
};

[[nodiscard]] StagedBlob stage_blob(const Vault& vault, ByteView bytes, store::Durability durability);
void commit_blob(const Vault& vault, store::Sql& transaction, const StagedBlob& staged);

/// Its file is there, and of the right length.
[[nodiscard]] bool is_present(const Vault& vault, const Blob& blob);

/// Nothing if it is missing, or fails its checksum.
[[nodiscard]] std::optional<Bytes> read_blob(const Vault& vault, const Blob& blob);

void add_mentions(store::Sql& transaction, std::string_view holder, const std::vector<std::string>& ids);

}  // namespace meshsmith::grid
