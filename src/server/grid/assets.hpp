#pragma once

#include "base/json.hpp"
#include "server/grid/vault.hpp"

namespace meshsmith::grid {

struct Asset {
    std::string id;
    std::string creator;
    std::string type;   ///< A format that the gate knows, "object", "derived-collision" or "bounding-hull".
    std::string facts;  ///< JSON: what its upload was answered with.
    Blob blob;
    std::string source_id;  ///< For those last two types, the upload that it is collision for.
};

[[nodiscard]] std::optional<Asset> find_asset(storage::Sql& sql, std::string_view id);

/// An outage of one asset alone.
struct LostAsset : storage::Outage {
    using Outage::Outage;
};

/// Its canonical bytes. If they are missing or damaged, it throws `LostAsset`.
[[nodiscard]] Bytes read_canonical(Vault& vault, const Asset& asset);

struct Item {
    std::string owner;
    std::string details;  ///< JSON: its name, description and type.
    std::string asset_id;
    std::string fingerprint;  ///< Of the upload that made it.
};

[[nodiscard]] std::optional<Item> find_item(storage::Sql& sql, std::string_view id);

/// The textures that a material asset names.
[[nodiscard]] std::vector<std::string> textures_of(ByteView material);

/// JSON that the grid itself stored.
[[nodiscard]] Json stored_json(std::string_view text);

}  // namespace meshsmith::grid
