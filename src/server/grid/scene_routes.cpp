#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "server/grid/admission.hpp"
#include "server/grid/custody.hpp"
#include "server/grid/dossier.hpp"
#include "server/grid/map.hpp"
#include "server/grid/notices.hpp"
#include "server/grid/routes.hpp"

namespace meshsmith::grid {
namespace {

using http::Request;
using http::Response;

constexpr std::size_t most_ids = 4096;
static_assert(most_ids >= most_files_in_an_upload);

/// A request, and its JSON.
struct Call {
    Context& context;
    const Request& request;
    JsonView json;

    [[nodiscard]] Vault& vault() const { return context.vault; }
    [[nodiscard]] const std::string& region() const { return request.caller; }
    [[nodiscard]] std::string id() const { return id_in(request, "id"); }
};

Response send_json_with(std::string_view wanted) {
    return http::problem(400, "bad_request", concat("Send JSON with ", wanted, "."));
}

std::optional<std::vector<std::string>> ids_in(JsonView list) {
    std::vector<std::string> ids;
    for (const JsonView& item : list.items())
        if (!is_uuid(ids.emplace_back(item.text().value_or("")))) return std::nullopt;
    return list.is_array() && ids.size() <= most_ids ? std::optional(ids) : std::nullopt;
}

Response give_news(const Call& call) {
    constexpr std::uint64_t longest_wait = 20'000;
    Vault& vault = call.vault();
    note_heard_from(vault, call.region());
    const bool is_seated = call.context.news_seats.try_acquire();
    const std::shared_ptr<void> leaving(nullptr, [&](void*) { call.context.news_seats.release(is_seated ? 1 : 0); });
    const std::chrono::milliseconds patience(
        is_seated ? std::min(call.json["waitMilliseconds"].whole_number().value_or(0), longest_wait) : 0);
    std::vector<Notice> notices;
    wait_by(vault.news_bell, patience,
            [&] { return call.request.is_abandoned() || !(notices = take_notices(vault, call.region())).empty(); });

    Json news = Json::object({{"region", call.region()},
                              {"crowded", !is_seated},
                              {"neighbours", Json::array()},
                              {"assets", Json::array()},
                              {"objects", Json::array()}});
    for (const Neighbour& neighbour : neighbours_of(vault.database, call.region()))
        news["neighbours"].push_back(
            Json::object({{"region", neighbour.region}, {"side", Json::array({neighbour.side.x, neighbour.side.y})}}));
    for (const Notice& notice : notices) {
        if (notice.subject == Subject::asset) news["assets"].push_back(notice.id);
        if (notice.subject == Subject::object)
            news["objects"].push_back(
                json_for(vault.database, custody_of(vault.database, notice.id).value(), call.region()));
    }
    return http::json_response(200, news);
}

Response list_custody(const Call& call) {
    const auto ids = ids_in(call.json["ids"]);
    if (!ids) return send_json_with(concat("`ids`, a list of at most ", grouped(most_ids), " UUIDs"));
    Json objects = Json::array();
    for (const std::string& id : *ids)
        if (const auto custody = custody_of(call.vault().database, id))
            objects.push_back(json_for(call.vault().database, *custody, call.region()));
    return http::json_response(200, Json::object({{"region", call.region()}, {"objects", objects}}));
}

Response rez(const Call& call) {
    const auto user = user_in(call.context, call.request);
    if (!user) return user.error();
    const auto assets = ids_in(call.json["assets"]);
    if (!assets || call.id() == null_id)
        return send_json_with(concat("`assets`, a list of at most ", grouped(most_ids), " UUIDs, to an object's UUID"));
    switch (register_object(call.vault(), {.id = call.id(), .owner = *user, .region = call.region()}, *assets)) {
        case Registration::not_owners_asset:
            return http::problem(403, "not_yours", "An object may be made only of its owner's own uploads.");
        case Registration::id_taken: return http::problem(409, "object_exists", "Another object has this id.");
        default: return {.status = 204};
    }
}

Response forget(const Call& call) {
    forget_object(call.vault(), call.id(), call.region());
    return {.status = 204};
}

Response take_step(const Call& call, const std::function<std::optional<Custody>(const Step&)>& take) {
    const auto turn = call.json["turn"].whole_number();
    if (!turn) return send_json_with("the `turn` that this step belongs to");
    const auto custody = take({.id = call.id(), .region = call.region(), .turn = static_cast<std::int64_t>(*turn)});
    return custody ? http::json_response(200, json_for(call.vault().database, *custody, call.region()))
                   : http::problem(404, "not_found", "The grid has no record of this object. Rez it again.");
}

Response offer(const Call& call) {
    const std::string destination(call.json["destination"].text().value_or(""));
    if (!protocol::is_name(destination) || !call.json["object"].is_object())
        return send_json_with("the `destination` and the `object`");
    const Offer made{.destination = destination,
                     .object = call.json["object"].copy().compact(),
                     .asked_by = user_in(call.context, call.request).value_or("")};
    return take_step(call, [&](const Step& step) { return offer_object(call.vault(), step, made); });
}

Response accept(const Call& call) {
    return take_step(call, [&](const Step& step) { return accept_object(call.vault(), step); });
}

Response call_off(const Call& call) {
    constexpr std::size_t longest_reason = 2000;
    const std::string reason = valid_utf8(call.json["reason"].text().value_or("").substr(0, longest_reason));
    if (reason.empty() || reason.contains('\0')) return send_json_with("the `reason`, as a sentence");
    return take_step(call, [&](const Step& step) { return call_off_crossing(call.vault(), step, reason); });
}

Response with_shown_asset(const Call& call, const std::function<Response(const Asset&)>& answer) {
    const std::optional<Asset> asset = find_asset(call.vault().database, call.id());
    if (!asset ||
        !is_shown(call.vault().database, asset->source_id.empty() ? asset->id : asset->source_id, call.region()))
        return http::problem(404, "not_found", "No object in this region uses such an asset. Rez the object again.");
    return answer(*asset);
}

Response give_dossier(const Call& call) {
    return with_shown_asset(
        call, [&](const Asset& asset) { return http::json_response(200, dossier_of(call.vault(), asset)); });
}

Response ask_for_collision(const Call& call) {
    return with_shown_asset(call, [&](const Asset& model) {
        const auto asset = collision_asset(call.vault(), model, http::find(call.request.parameters, "mode").value());
        return asset ? http::json_response(200, dossier_of(call.vault(), *asset))
                     : http::problem(404, "not_found",
                                     "Only a model has collision, as hulls, hull, mesh, box or convex.");
    });
}

Response give_file(const Call& call) {
    const std::string_view checksum = http::find(call.request.parameters, "sha256").value();
    if (checksum.find_first_not_of("0123456789abcdef") != std::string_view::npos)
        return http::problem(404, "not_found", "A file is named by its SHA-256, in lower case.");
    return with_shown_asset(call, [&](const Asset& asset) { return read_dossier_file(call.vault(), asset, checksum); });
}

}  // namespace

std::vector<http::Route> scene_routes(Context& context) {
    const auto route = [&](std::string method, std::string_view path, Response (*handle)(const Call&),
                           std::uint64_t max_body = small_body) {
        return http::Route{.method = std::move(method),
                           .pattern = concat("/region/scene/", path),
                           .max_body = max_body,
                           .handle = [&context, handle](const Request& request) {
                               const JsonDocument body =
                                   parse_json(text_of(request.body.bytes)).value_or(JsonDocument{});
                               return handle({.context = context, .request = request, .json = body.root});
                           }};
    };
    return {route("POST", "news", give_news),
            route("POST", "custody", list_custody),
            route("PUT", "objects/{id}", rez),
            route("DELETE", "objects/{id}", forget),
            route("POST", "objects/{id}/offer", offer, 4 * small_body),
            route("POST", "objects/{id}/acceptance", accept),
            route("POST", "objects/{id}/cancellation", call_off),
            route("GET", "assets/{id}", give_dossier),
            route("PUT", "assets/{id}/collision/{mode}", ask_for_collision),
            route("GET", "assets/{id}/files/{sha256}", give_file)};
}

}  // namespace meshsmith::grid
