#pragma once

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/gate/options.hpp"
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

inline constexpr std::string_view select_assets =
    "SELECT a.id, a.creator, a.type, a.facts, b.id, b.length, b.sha256, a.source_id "
    "FROM assets a JOIN blobs b ON b.id = a.blob_id ";

[[nodiscard]] inline std::optional<Asset> find_asset(Sql& sql, std::string_view id) {
    return sql.one<Asset>(concat(select_assets, "WHERE a.id = $1"), {id});
}

/// The meshes and textures of a linkset, in the order of their ids.
[[nodiscard]] inline std::vector<Asset> assets_in_linkset(Sql& sql, std::string_view linkset_id) {
    return sql.all<Asset>(
        concat(select_assets, "JOIN mentions m ON m.named_id = a.id WHERE m.holder = $1 ORDER BY m.named_id"),
        {linkset_id});
}

/// The uploads whose canonical bytes are this blob.
[[nodiscard]] inline std::vector<Asset> uploads_in_blob(Sql& sql, std::string_view blob_id) {
    return sql.all<Asset>(concat(select_assets, "WHERE a.blob_id = $1 AND a.source_id IS NULL"), {blob_id});
}

/// The next ids in order. An empty `after` starts at the first.
[[nodiscard]] inline std::vector<std::string> asset_ids_after(Sql& sql, std::string_view after, std::size_t limit) {
    return sql.all<std::string>("SELECT id FROM assets WHERE id > $1 ORDER BY id LIMIT $2", {after, limit});
}

/// One asset's canonical bytes are missing or damaged, though the storage works.
struct LostAsset : storage::Outage {
    using Outage::Outage;
};

/// Throws `LostAsset` if the bytes are missing or damaged.
[[nodiscard]] inline Bytes read_canonical(Store& store, const Asset& asset) {
    std::optional<Bytes> bytes = read_blob(store, asset.blob);
    // `dedup` may just have moved the asset to another blob.
    if (!bytes) bytes = read_blob(store, find_asset(store.database, asset.id).value().blob);
    if (!bytes)
        throw LostAsset(concat("The canonical blob ", asset.blob.id, " of the asset ", asset.id,
                               " is missing or damaged. Restore its file from a backup."));
    return std::move(*bytes);
}

/// An asset's options and policy, as they were stored. Only the worker reads them, as it may be of a later release.
struct ConversionSettings {
    JsonDocument options;
    JsonDocument policy;
};

[[nodiscard]] inline ConversionSettings conversion_settings(Sql& sql, std::string_view asset_id) {
    const char* select = "SELECT a.options, p.body FROM assets a JOIN policies p ON p.id = a.policy_id WHERE a.id = $1";
    return sql.one<ConversionSettings>(select, {asset_id}).value();
}

struct NewAsset {
    std::string id;
    std::string type;
    std::vector<std::string> named_ids;  ///< Of the other assets that its bytes refer to.
    UploadInfo info;
};

/// Returns the id under which the policy is kept.
[[nodiscard]] inline std::string save_policy(Sql& sql, const Policy& policy) {
    const std::string body = to_json(policy);
    std::string id = sha256(bytes_of(body));
    sql.run("INSERT INTO policies (id, body) VALUES ($1, $2) ON CONFLICT DO NOTHING", {id, body});
    return id;
}

inline void insert_asset(Sql& sql, const NewAsset& asset, std::string_view creator, std::string_view blob_id,
                         const Options& options, std::string_view policy_id, Time now) {
    sql.run(
        "INSERT INTO assets (id, creator, type, options, policy_id, blob_id, facts, created_at) "
        "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        {asset.id, creator, asset.type, json_of(options).compact(), policy_id, blob_id,
         json_of(asset.info, asset.type).compact(), now});
}

/// Adds an asset that shares a model's blob and asks only for its collision: of that mode, or else its bounding hull.
inline void insert_collision_asset(Sql& sql, std::string_view id, std::string_view model_id,
                                   std::optional<Collision> mode, Time now) {
    Json options = conversion_settings(sql, model_id).options.root.copy();
    options["skipTextures"] = true;
    if (mode) options["collision"] = to_string(*mode);
    sql.run(
        "INSERT INTO assets (id, creator, type, options, policy_id, blob_id, facts, created_at, source_id) "
        "SELECT $2, creator, $3, $4, policy_id, blob_id, '{}', $5, id FROM assets WHERE id = $1 ON CONFLICT DO NOTHING",
        {model_id, id, mode ? "derived-collision" : "bounding-hull", options.compact(), now});
}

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

[[nodiscard]] inline std::optional<Item> find_item(Sql& sql, std::string_view id) {
    return sql.one<Item>("SELECT owner, details, asset_id, fingerprint FROM items WHERE id = $1", {id});
}

/// Adds the item, or points the owner's item of that id at the new asset. False if it is another user's.
[[nodiscard]] inline bool save_item(Sql& sql, const NewItem& item, std::string_view owner, std::string_view fingerprint,
                                    Time now) {
    const Json details = Json::object({{"name", item.name}, {"description", item.description}, {"type", item.type}});
    return sql.has_rows(
        "INSERT INTO items (id, owner, details, asset_id, fingerprint, created_at) VALUES ($1, $2, $3, $4, $5, $6) "
        "ON CONFLICT (id) DO UPDATE SET asset_id = $4, fingerprint = $5 WHERE items.owner = $2 RETURNING id",
        {item.id, owner, details.compact(), item.asset_id, fingerprint, now});
}

[[nodiscard]] inline std::uint64_t stored_bytes(Sql& sql, std::string_view user) {
    return sql.one<std::uint64_t>("SELECT bytes FROM stored_bytes WHERE owner = $1", {user}).value_or(0);
}

/// This locks the user's row until the transaction ends, even if it adds nothing.
inline void add_stored_bytes(Sql& sql, std::string_view user, std::uint64_t bytes) {
    sql.run(
        "INSERT INTO stored_bytes VALUES ($1, $2) ON CONFLICT (owner) DO UPDATE SET bytes = stored_bytes.bytes + $2",
        {user, bytes});
}

}  // namespace meshsmith::grid
