#include "server/grid/reads.hpp"

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/rescale.hpp"
#include "server/grid/attachments.hpp"
#include "server/grid/custody.hpp"
#include "server/grid/figure.hpp"
#include "server/grid/kinds.hpp"
#include "server/grid/queue.hpp"
#include "server/grid/renditions.hpp"
#include "server/protocol/not_yet.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::grid {
namespace {

using http::Response;

Response not_found(std::string_view what) {
    return http::problem(404, "not_found", concat("There is no such ", what, ". Check its id."));
}

Response not_yours_to_read() {
    return http::problem(403, "not_yours",
                         "This belongs to another user. It is not worn, and no object in this region shows it.");
}

bool may_read(const Reading& reading, const Asset& asset) {
    storage::Sql& sql = reading.vault.database;
    return asset.creator == reading.user || is_shown(sql, asset.id, reading.region) || is_worn(sql, asset.id);
}

Response not_yet(Vault& vault) {
    return protocol::not_yet("It has not been converted yet. Ask again shortly.", has_workers(vault));
}

/// All but the body, or a 304. `owner` is empty for what anyone may have.
Response heading(const Reading& reading, std::string_view kind, std::string_view checksum, std::string_view owner) {
    const std::string tag = concat("\"", checksum, "\"");
    Response response{.status = tag == reading.held ? 304 : 200,
                      .headers = {{"Content-Type", std::string(media_type_of(kind))}, {"ETag", tag}}};
    if (!owner.empty()) response.headers.emplace_back("Meshsmith-Owner", http::url_encoded(owner));
    return response;
}

Response made(const Reading& reading, std::string_view kind, http::Body body, std::string_view owner) {
    Response response = heading(reading, kind, sha256(body.bytes), owner);
    if (response.status == 200) response.body = std::move(body);
    return response;
}

Response made_for_user(const Reading& reading, std::string_view kind, http::Body body) {
    return made(reading, kind, std::move(body), reading.user);
}

Response canonical(const Reading& reading, const Asset& asset) {
    if (!may_read(reading, asset)) return not_yours_to_read();
    Response response = heading(reading, asset.type, asset.blob.sha256, reading.user);
    if (response.status == 200) response.body = http::body_of(read_canonical(reading.vault, asset));
    return response;
}

Response rendition(const Reading& reading, std::string_view id, const std::function<bool(std::string_view)>& is_wanted,
                   std::string_view owner = {}) {
    // Twice, since `dedup` may move it, or another asset's copy may be sound.
    for (int attempt = 0; attempt < 2; ++attempt) {
        const auto found = find_rendition(reading.vault, reading.vault.database, id);
        if (!found) continue;
        if (!is_wanted(found->kind)) return not_found("asset of this kind");
        Response response = heading(reading, found->kind, found->blob.sha256, owner);
        if (response.status == 304) return response;
        if (auto bytes = read_rendition(reading.vault, found->blob)) {
            response.body = http::body_of(std::move(*bytes));
            return response;
        }
    }
    return will_return(reading.vault, id) ? not_yet(reading.vault) : not_found("asset");
}

/// Its conversion's glTF or PNG.
Response derived_form(const Reading& reading, const Asset& asset) {
    const Progress progress = progress_of(reading.vault, asset.id);
    if (progress.state == State::failed)
        return http::problem(422, "conversion_failed",
                             "The upload is kept, but could not be converted. See `refusals`.",
                             {{"refusals", stored_json(progress.refusals)}});
    const auto id = current_rendition(reading.vault.database, asset.id, modern_kind_of(asset.type));
    return id ? rendition(reading, *id, [](std::string_view) { return true; }, reading.user) : not_yet(reading.vault);
}

Response modern_form(const Reading& reading, const Asset& asset) {
    if (asset.type == "glb") return canonical(reading, asset);
    if (!asset.source_id.empty()) return not_found("asset");
    return may_read(reading, asset) ? derived_form(reading, asset) : not_yours_to_read();
}

Response model_in_metres(const Reading& reading, const Asset& asset) {
    const JsonDocument facts = parse_json(asset.facts).value();
    const JsonDocument manifest = is_rigged(facts.root) ? manifest_of(reading.vault, asset.id) : JsonDocument{};
    const Drawing drawing = drawing_of(asset.id, facts.root, manifest.root);
    const auto authored = is_reposed(facts.root) ? derived_form : canonical;
    const DVec3 factor = drawing.scale / drawing.box.extent;
    // A flat axis can be stretched with nothing to show for it.
    const bool as_authored = glm::all(glm::lessThan(glm::abs(factor - 1.0), DVec3(1e-9)) ||
                                      glm::equal(drawing.box.extent, DVec3(min_reference_extent)));
    if (as_authored) return authored(reading, asset);
    Response whole = authored({.vault = reading.vault, .user = reading.user}, asset);
    if (whole.status != 200) return whole;
    return made_for_user(reading, "glb", http::body_of(gltf::rescaled(whole.body.bytes, gltf_from_region(factor))));
}

Response with_item(const Reading& reading, const std::function<Response(const Item&, const Asset&)>& answer) {
    const std::optional<Item> item = find_item(reading.vault.database, reading.id);
    if (!item) return not_found("item");
    if (item->owner != reading.user) return not_yours_to_read();
    return answer(*item, find_asset(reading.vault.database, item->asset_id).value());
}

}  // namespace

Response read_viewer_asset(const Reading& reading, std::string_view kind) {
    const auto is_wanted = [&](std::string_view found) { return found == kind; };
    if (!is_for_viewers(kind)) return not_found("kind of asset");
    const std::optional<Asset> asset = find_asset(reading.vault.database, reading.id);
    if (!asset) return rendition(reading, reading.id, is_wanted);
    if (asset->type == kind) return canonical(reading, *asset);
    if (asset->type != "glb" || kind != "sl-mesh") return not_found("asset of this kind");
    // The asset's progress takes a look at every rendition, and nearly every fetch can do without it.
    const auto first = reading.vault.database.first(
        "SELECT first_mesh_id FROM conversions WHERE asset_id = $1 AND first_mesh_id IS NOT NULL", {asset->id});
    if (first) return rendition(reading, (*first)[0], is_wanted);
    const Progress progress = progress_of(reading.vault, asset->id);
    if (!progress.first_mesh_id.empty()) return rendition(reading, progress.first_mesh_id, is_wanted);
    return progress.state == State::failed ? not_found("mesh, as its conversion failed") : not_yet(reading.vault);
}

Response read_modern_form(const Reading& reading) {
    const std::optional<Asset> asset = find_asset(reading.vault.database, reading.id);
    return asset ? modern_form(reading, *asset) : rendition(reading, reading.id, std::not_fn(is_for_viewers));
}

Response read_progress(const Reading& reading) {
    const std::optional<Asset> asset = find_asset(reading.vault.database, reading.id);
    if (!asset) return not_found("asset");
    if (!may_read(reading, *asset)) return not_yours_to_read();
    const Progress progress = progress_of(reading.vault, asset->id);
    Json error;
    if (const auto refusals = parse_json(progress.refusals)) {
        error = refusals->root.items().at(0).copy();
        error["refusals"] = refusals->root.copy();
    }
    const Json answer = Json::object(
        {{"state", to_string(progress.state)}, {"manifest", stored_json(progress.manifest)}, {"error", error}});
    return made_for_user(reading, "json", http::body_of(answer.pretty()));
}

Response read_item(const Reading& reading) {
    return with_item(reading, [&](const Item& item, const Asset& asset) {
        Json answer = stored_json(item.details);
        answer["assetId"] = asset.id;
        const Figure figure = figure_of(reading.vault, asset);
        answer["rotation"] = protocol::rotation_json(figure.rotation);
        add_figure(answer, figure);
        return made_for_user(reading, "json", http::body_of(answer.pretty()));
    });
}

Response read_item_model(const Reading& reading) {
    return with_item(reading, [&](const Item&, const Asset& asset) {
        if (asset.type == "object") return modern_form(reading, asset);
        if (asset.type == "glb") return model_in_metres(reading, asset);
        return http::problem(404, "not_found", "The item is not an object, so it has no model. Fetch its asset.");
    });
}

Response read_attachments(const Reading& reading, std::string_view wearer) {
    if (!protocol::is_name(wearer))
        return http::problem(400, "invalid_request",
                             "user must be a name of 1 to 128 bytes, without control characters.");
    const Json answer = Json::object({{"user", wearer}, {"attachments", worn_by(reading.vault, wearer)}});
    return made(reading, "json", http::body_of(answer.pretty()), "");
}

}  // namespace meshsmith::grid
