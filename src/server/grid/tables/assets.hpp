#pragma once

#include "meshsmith/policy.hpp"
#include "server/grid/tables/blobs.hpp"
#include "server/grid/upload_info.hpp"

/// The tables of what users have uploaded: `assets`, the `policies` that they passed, the inventory `items` that name
/// them, and each user's `stored_bytes`.
namespace meshsmith::grid {

struct Asset {
    std::string id;
    std::string creator;
    std::string type;       ///< A format that the gate knows, "object", "derived-collision" or "bounding-hull".
    JsonDocument info;      ///< Its `UploadInfo`, as it was stored.
    Blob blob;              ///< Its canonical bytes.
    std::string source_id;  ///< For those last two types, the upload that it is collision for.
};

[[nodiscard]] std::optional<Asset> find_asset(Sql& sql, std::string_view id);

/// The meshes and textures of a linkset, in the order of their ids.
[[nodiscard]] std::vector<Asset> assets_in_linkset(Sql& sql, std::string_view linkset_id);

/// The uploads whose canonical bytes are this blob.
[[nodiscard]] std::vector<Asset> uploads_in_blob(Sql& sql, std::string_view blob_id);

/// The next ids in order. An empty `after` starts at the first.
[[nodiscard]] std::vector<std::string> asset_ids_after(Sql& sql, std::string_view after, std::size_t limit);

/// One asset's canonical bytes are missing or damaged, though the storage works.
struct LostAsset : storage::Outage {
    using Outage::Outage;
};

/// Throws `LostAsset` if the bytes are missing or damaged.
[[nodiscard]] Bytes read_canonical(Store& store, const Asset& asset);

/// An asset's options and policy, as they were stored. Only the worker reads them, as it may be of a later release.
struct ConversionSettings {
    JsonDocument options;
    JsonDocument policy;
};

[[nodiscard]] ConversionSettings conversion_settings(Sql& sql, std::string_view asset_id);

struct NewAsset {
    std::string id;
    std::string type;
    std::vector<std::string> named_ids;  ///< Of the other assets that its bytes refer to.
    UploadInfo info;
};

/// Returns the id under which the policy is kept.
[[nodiscard]] std::string save_policy(Sql& sql, const Policy& policy);
void insert_asset(Sql& sql, const NewAsset& asset, std::string_view creator, std::string_view blob_id,
                  const Options& options, std::string_view policy_id, Time now);

/// Adds an asset that shares a model's blob and asks only for its collision: of that mode, or else its bounding hull.
void insert_collision_asset(Sql& sql, std::string_view id, std::string_view model_id, std::optional<Collision> mode,
                            Time now);

struct Item {
    std::string owner;
    JsonDocument details;  ///< `{name, description, type}`
    std::string asset_id;
    std::string fingerprint;  ///< Of the upload that made it.
};

struct NewItem {
    std::string id;
    std::string name;
    std::string description;
    std::string type;
    std::string asset_id;
};

[[nodiscard]] std::optional<Item> find_item(Sql& sql, std::string_view id);

/// Adds the item, or points the owner's item of that id at the new asset. False if it is another user's.
[[nodiscard]] bool save_item(Sql& sql, const NewItem& item, std::string_view owner, std::string_view fingerprint,
                             Time now);

[[nodiscard]] std::uint64_t stored_bytes(Sql& sql, std::string_view user);

/// This locks the user's row until the transaction ends, even if it adds nothing.
void add_stored_bytes(Sql& sql, std::string_view user, std::uint64_t bytes);

}  // namespace meshsmith::grid
