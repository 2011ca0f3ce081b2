#include "grid/reads.hpp"

#include "core/bytes.hpp"
#include "core/hash.hpp"
#include "core/json_view.hpp"
#include "core/text.hpp"
#include "formats/gltf/rescale.hpp"
#include "grid/assets.hpp"
#include "grid/custody.hpp"
#include "grid/kinds.hpp"
#include "grid/queue.hpp"
#include "grid/renditions.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith::grid {
namespace {

using net::Response;

Response not_found(std::string_view what) {
    return net::problem(404, "not_found", concat("There is no such ", what, ". Check its id."));
}

Response not_yours() {
    return net::problem(403, "not_yours", "This belongs to another user, and no object in this region shows it.");
}

bool may_read(const Reading& reading, const Asset& asset) {
    return asset.creator == reading.user || is_shown(reading.vault.database, asset.id, reading.region);
}

Response not_yet(Vault& vault) {
    Response response = net::problem(503, "not_yet", "It has not been converted yet. Ask again shortly.",
                                     {{"busy", has_workers(vault)}});
    response.headers.emplace_back("Retry-After", "1");
    return response;
}

/// All but the body, or a 304. `owner` is empty for what anyone may have.
Response heading(const Reading& reading, std::string_view kind, std::string_view checksum, std::string_view owner) {
    const std::string tag = concat("\"", checksum, "\"");
    Response response{.status = tag == reading.held ? 304 : 200,
                      .headers = {{"Content-Type", std::string(media_type_of(kind))}, {"ETag", tag}}};
    if (!owner.empty()) response.headers.emplace_back("Meshsmith-Owner", net::url_encoded(owner));
    return response;
}

Response made_for_user(const Reading& reading, std::string_view kind, net::Body body) {
    Response response = heading(reading, kind, sha256(body.bytes), reading.user);
    if (response.status == 200) response.body = std::move(body);
    return response;
}

Response canonical(const Reading& reading, const Asset& asset) {
    if (!may_read(reading, asset)) return not_yours();
    Response response = heading(reading, asset.type, asset.blob.sha256, reading.user);
    if (response.status == 200) response.body = net::body_of(read_canonical(reading.vault, asset));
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
            response.body = net::body_of(std::move(*bytes));
            return response;
        }
    }
    return will_return(reading.vault, id) ? not_yet(reading.vault) : not_found("asset");
}

Response modern_form(const Reading& reading, const Asset& asset) {
    if (asset.type == "glb") return canonical(reading, asset);
    if (!asset.source_id.empty()) return not_found("asset");
    if (!may_read(reading, asset)) return not_yours();
    const Progress progress = progress_of(reading.vault, asset.id);
    if (progress.state == State::failed)
        return net::problem(422, "conversion_failed", "The upload is kept, but could not be converted. See `refusals`.",
                            {{"refusals", stored_json(progress.refusals)}});
    const auto id = current_rendition(reading.vault.database, asset.id, modern_kind_of(asset.type));
    return id ? rendition(reading, *id, [](std::string_view) { return true; }, reading.user) : not_yet(reading.vault);
}

DVec3 vector_in(JsonView json) {
    const std::vector<JsonView> items = json.items();
    return {items.at(0).number().value(), items.at(1).number().value(), items.at(2).number().value()};
}

Json no_rotation() {
    return Json::array({0.0, 0.0, 0.0, 1.0});
}

/// A model is one prim, however many parts a viewer needs for it. Its faces are known once it is converted.
Json prim_of_model(Vault& vault, const Asset& asset) {
    const JsonDocument facts = parse_json(asset.facts).value();
    Json faces = Json::array();
    if (const auto manifest = parse_json(progress_of(vault, asset.id).manifest))
        for (const JsonView& part : manifest->root["parts"].items())
            for (const JsonView& face : part["faces"].items()) faces.push(face.copy());
    return Json::object({{"assetId", asset.id},
                         {"position", Json::vector(DVec3(0))},
                         {"rotation", no_rotation()},
                         {"scale", facts.root["scale"].copy()},
                         {"referenceExtent", facts.root["referenceExtent"].copy()},
                         {"referenceCenter", facts.root["referenceCenter"].copy()},
                         {"faces", faces}});
}

void add_linkset(Json& item, JsonView object) {
    item["rotation"] = object["rotation"].copy();
    for (const JsonView& stored : object["prims"].items()) {
        Json prim = stored.copy();
        prim["referenceExtent"] = Json::vector(ReferenceBox{}.extent);
        prim["referenceCenter"] = Json::vector(ReferenceBox{}.center);
        item["prims"].push(std::move(prim));
    }
}

Response with_item(const Reading& reading, const std::function<Response(const Item&, const Asset&)>& answer) {
    const std::optional<Item> item = find_item(reading.vault.database, reading.id);
    if (!item) return not_found("item");
    if (item->owner != reading.user) return not_yours();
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
    if (!may_read(reading, *asset)) return not_yours();
    const Progress progress = progress_of(reading.vault, asset->id);
    Json error;
    if (const auto refusals = parse_json(progress.refusals)) {
        error = refusals->root.items().at(0).copy();
        error["refusals"] = refusals->root.copy();
    }
    const Json answer = Json::object(
        {{"state", to_string(progress.state)}, {"manifest", stored_json(progress.manifest)}, {"error", error}});
    return made_for_user(reading, "json", net::body_of(answer.pretty()));
}

Response read_item(const Reading& reading) {
    return with_item(reading, [&](const Item& item, const Asset& asset) {
        Json answer = stored_json(item.details);
        answer["assetId"] = asset.id;
        answer["rotation"] = no_rotation();
        answer["prims"] = asset.type == "glb" ? Json::array({prim_of_model(reading.vault, asset)}) : Json::array();
        if (asset.type == "object")
            add_linkset(answer, parse_json(text_of(read_canonical(reading.vault, asset))).value().root);
        return made_for_user(reading, "json", net::body_of(answer.pretty()));
    });
}

Response read_item_model(const Reading& reading) {
    return with_item(reading, [&](const Item&, const Asset& asset) {
        if (asset.type == "object") return modern_form(reading, asset);
        if (asset.type != "glb")
            return net::problem(404, "not_found", "The item is not an object, so it has no model. Fetch its asset.");
        const JsonDocument facts = parse_json(asset.facts).value();
        const DVec3 extent = vector_in(facts.root["referenceExtent"]);
        const DVec3 factor = vector_in(facts.root["scale"]) / extent;
        // A flat axis can be stretched with nothing to show for it.
        const bool as_authored = glm::all(glm::lessThan(glm::abs(factor - 1.0), DVec3(1e-9)) ||
                                          glm::equal(extent, DVec3(min_reference_extent)));
        if (as_authored) return canonical(reading, asset);
        return made_for_user(
            reading, "glb",
            net::body_of(gltf::rescaled(read_canonical(reading.vault, asset), gltf_from_region(factor))));
    });
}

}  // namespace meshsmith::grid
