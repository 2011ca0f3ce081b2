#include "server/grid/assets.hpp"

#include "base/json_view.hpp"
#include "base/text.hpp"
#include "mesh/formats/slmaterial/asset.hpp"

namespace meshsmith::grid {

std::optional<Asset> find_asset(storage::Sql& sql, std::string_view id) {
    return sql
        .first(
            "SELECT a.creator, a.type, a.facts, b.id, b.length, b.sha256, a.source_id FROM assets a JOIN blobs b ON "
            "b.id = "
            "a.blob_id WHERE a.id = $1",
            {id})
        .transform([&](const storage::Row& row) {
            return Asset{.id = std::string(id),
                         .creator = row[0],
                         .type = row[1],
                         .facts = row[2],
                         .blob = blob_in(row, 3),
                         .source_id = row[6]};
        });
}

Bytes read_canonical(Vault& vault, const Asset& asset) {
    std::optional<Bytes> bytes = read_blob(vault, asset.blob);
    // `dedup` may just have moved it.
    if (!bytes) bytes = read_blob(vault, find_asset(vault.database, asset.id).value().blob);
    if (!bytes)
        throw LostAsset(concat("The canonical blob ", asset.blob.id, " of the asset ", asset.id,
                               " is missing or damaged. Restore its file from a backup."));
    return std::move(*bytes);
}

std::optional<Item> find_item(storage::Sql& sql, std::string_view id) {
    return sql.first("SELECT owner, details, asset_id, fingerprint FROM items WHERE id = $1", {id})
        .transform([](const storage::Row& row) {
            return Item{.owner = row[0], .details = row[1], .asset_id = row[2], .fingerprint = row[3]};
        });
}

std::vector<std::string> textures_of(ByteView material) {
    Verdict unused;
    return slmaterial::read_asset(material, unused).texture_ids;
}

Json stored_json(std::string_view text) {
    return text.empty() ? Json() : parse_json(text).value().root.copy();
}

}  // namespace meshsmith::grid
