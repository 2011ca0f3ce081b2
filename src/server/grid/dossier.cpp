#include "server/grid/dossier.hpp"

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"
#include "meshsmith/options.hpp"
#include "server/grid/facts.hpp"
#include "server/grid/kinds.hpp"
#include "server/grid/queue.hpp"
#include "server/grid/renditions.hpp"

namespace meshsmith::grid {
namespace {

constexpr std::string_view current_renditions =
    " FROM asset_renditions r JOIN blobs b ON b.id = r.blob_id WHERE r.asset_id = $1 AND r.superseded_at IS NULL";

/// Its path is the one by which a region asks for it on a user's behalf.
Json file_entry(std::string_view kind, std::string_view id, std::string_view checksum) {
    const std::string path =
        is_for_viewers(kind) ? concat("/region/viewer-assets/", kind, "/", id) : concat("/region/assets/", id);
    return Json::object({{"path", path}, {"type", media_type_of(kind)}, {"sha256", checksum}});
}

}  // namespace

Json dossier_of(Vault& vault, const Asset& asset) {
    const Progress progress = progress_of(vault, asset.id);
    Json files = Json::array();
    if (asset.source_id.empty()) files.push_back(file_entry(asset.type, asset.id, asset.blob.sha256));
    if (progress.state == State::ready) {
        for (const storage::Row& row : vault.database.run(
                 concat("SELECT r.kind, r.rendition_id, b.sha256", current_renditions, " ORDER BY r.kind, r.part"),
                 {asset.id})) {
            files.push_back(file_entry(row[0], row[1], row[2]));
            // A GLB is its own modern form, even once it is retargeted.
            if (asset.type != "glb" && row[0] == modern_kind_of(asset.type))
                files.push_back(file_entry(row[0], asset.id, row[2]));
        }
    }
    const JsonDocument facts = parse_json(asset.facts).value();
    const JsonDocument manifest = parse_json(progress.manifest).value_or(JsonDocument{});
    const Drawing drawing = drawing_of(asset.id, facts.root, manifest.root);
    return Json::object({{"assetId", asset.id},
                         {"type", asset.type},
                         {"rigged", is_rigged(facts.root)},
                         {"modelId", drawing.id.empty() ? Json() : Json(drawing.id)},
                         {"referenceExtent", drawing.box.extent},
                         {"referenceCenter", drawing.box.center},
                         {"state", to_string(progress.state)},
                         {"manifest", manifest.root.copy()},
                         {"refusals", stored_json(progress.refusals)},
                         {"files", files}});
}

http::Response read_dossier_file(Vault& vault, const Asset& asset, std::string_view checksum) {
    if (checksum == asset.blob.sha256) return {.body = http::body_of(read_canonical(vault, asset))};
    const auto row = vault.database.first(
        concat("SELECT b.id, b.length, b.sha256", current_renditions, " AND b.sha256 = $2"), {asset.id, checksum});
    if (auto bytes = row ? read_rendition(vault, blob_in(*row)) : std::nullopt)
        return {.body = http::body_of(std::move(*bytes))};
    return http::problem(404, "not_found", "The asset has no such file now. Ask for its dossier again.");
}

std::optional<Asset> collision_asset(Vault& vault, const Asset& model, std::string_view mode) {
    const bool is_derived = parse_collision(mode).value_or(Collision::none) != Collision::none;
    if ((!is_derived && mode != "convex") || (model.type != "glb" && model.type != "sl-mesh")) return std::nullopt;
    const std::string id = derived_id("collision-mode", bytes_of(concat(model.id, "/", mode)));
    if (auto known = find_asset(vault.database, id)) return known;

    vault.database.transact(storage::Lock::shared, [&](storage::Sql& sql) {
        Json options = stored_json(sql.first("SELECT options FROM assets WHERE id = $1", {model.id}).value()[0]);
        options["skipTextures"] = true;
        if (is_derived) options["collision"] = mode;
        sql.run(
            "INSERT INTO assets (id, creator, type, options, policy_id, blob_id, facts, created_at, source_id) "
            "SELECT $2, creator, $3, $4, policy_id, blob_id, '{}', $5, id FROM assets WHERE id = $1 "
            "ON CONFLICT DO NOTHING",
            {model.id, id, is_derived ? "derived-collision" : "bounding-hull", options.compact(), vault.clock()});
        enqueue(sql, id, Priority::upload, vault.clock());
    });
    ring(vault.doorbell);
    return find_asset(vault.database, id);
}

}  // namespace meshsmith::grid
