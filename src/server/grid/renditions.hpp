#pragma once

#include "server/grid/vault.hpp"

/// Renditions can be made again, so the vault does not promise to keep them: whoever finds one missing asks for it.
namespace meshsmith::grid {

struct NewRendition {
    std::string kind;
    std::string id;
    ByteView bytes;
};

/// Makes these an asset's renditions, all at once. Those that they replace stay until they are collected.
/// False, with nothing changed, if the lease has lapsed.
[[nodiscard]] bool publish(Vault& vault, std::string_view lease, std::string_view manifest,
                           std::span<const NewRendition> renditions);

enum class State { pending, ready, failed };

[[nodiscard]] std::string_view to_string(State state);

struct Progress {
    State state = State::pending;
    std::string manifest;  ///< JSON, when it is ready.
    std::string refusals;  ///< JSON, if the last attempt failed. An asset whose regeneration failed stays ready.
    std::string first_mesh_id;
    bool queued_now = false;
};

/// Queues the asset if anything of it is missing.
[[nodiscard]] Progress progress_of(Vault& vault, std::string_view asset_id);

/// The id of an asset's current first rendition of a kind, or nothing.
[[nodiscard]] std::optional<std::string> current_rendition(storage::Sql& sql, std::string_view asset_id,
                                                           std::string_view kind);

struct StoredRendition {
    std::string kind;
    Blob blob;
};

/// One whose file is there, current or superseded.
[[nodiscard]] std::optional<StoredRendition> find_rendition(Vault& vault, storage::Sql& sql, std::string_view id);

/// Nothing if it is damaged, and it then counts as missing.
[[nodiscard]] std::optional<Bytes> read_rendition(Vault& vault, const Blob& blob);

/// Whether a rendition that cannot be found is one that an asset should have. If so, it has been asked for.
[[nodiscard]] bool will_return(Vault& vault, std::string_view id);

/// Looks for missing renditions of up to `count` assets whose ids follow `after`, which it moves on.
/// It leaves `after` empty when there are no more, and returns how many it queued.
std::size_t patrol(Vault& vault, std::string& after, std::size_t count);

}  // namespace meshsmith::grid
