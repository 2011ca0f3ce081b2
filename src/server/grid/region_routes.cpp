#include "base/bytes.hpp"
#include "base/text.hpp"
#include "meshsmith/version.hpp"
#include "server/grid/assets.hpp"
#include "server/grid/attachments.hpp"
#include "server/grid/deposit.hpp"
#include "server/grid/reads.hpp"
#include "server/grid/routes.hpp"

namespace meshsmith::grid {
namespace {

using http::Request;
using http::Response;

/// A viewer's object holds many files, each within the policy's limit.
std::uint64_t max_upload_bytes(const Policy& policy) {
    constexpr std::uint64_t for_an_object = 128 << 20;
    return std::max(policy.max_file_bytes + small_body, for_an_object);
}

Response as_user(Context& context, const Request& request, const std::function<Response(const std::string&)>& answer) {
    const auto user = user_in(context, request);
    return user ? answer(*user) : user.error();
}

Response settings_of(Context& context, const Request& request) {
    const Policy policy = context.settings.policy();
    return http::json_response(200, Json::object({{"region", request.caller},
                                                  {"ticketKey", context.checking_key},
                                                  {"policy", stored_json(to_json(policy))},
                                                  {"generator", generator()},
                                                  {"maxUploadBytes", max_upload_bytes(policy)}}));
}

Response upload(Context& context, const Request& request, const std::string& user) {
    const std::optional<Bundle> bundle = read_bundle(request.body.bytes);
    if (!bundle || bundle->files.size() > most_files_in_an_upload)
        return http::problem(
            400, "bad_upload",
            concat("The body must be a bundle of at most ", grouped(most_files_in_an_upload), " files."));
    const Depositor depositor{.user = user, .quota_bytes = context.settings.quota_bytes};
    std::uint64_t bytes = 0;
    for (const ByteView file : bundle->files) bytes += file.size();
    // Before the gate, to be quick; but what repeats an upload takes no room, and only `deposit` can tell.
    if (!bundle->head.root["itemId"].exists())
        if (auto full = check_quota(context.vault.database, depositor, bytes)) return std::move(*full);

    const Policy policy = context.settings.policy();
    if (!context.gates.try_acquire_for(std::chrono::seconds(30)))
        return http::try_later("busy", "The grid is checking too many uploads. Send this one again shortly.", 5);
    std::shared_ptr<void> turn(nullptr, [&](void*) { context.gates.release(); });
    Staging staging(context.vault, bundle->files);
    const auto admitted = admit_upload(*bundle, policy);
    turn.reset();
    Response response = admitted ? deposit(context.vault, depositor, *admitted, staging, policy) : admitted.error();
    context.metrics.count("uploads_total", {{"outcome", response.status == 201 ? "stored" : "refused"}});
    return response;
}

Response attach(Context& context, const Request& request, const std::string& user) {
    const JsonDocument body = parse_json(text_of(request.body.bytes)).value_or(JsonDocument{});
    const auto wearing = protocol::read_wearing(body.root);
    return wearing ? wear(context.vault, user, *wearing) : http::problem(400, "invalid_request", wearing.error());
}

Response detach(Context& context, const Request& request, const std::string& user) {
    return take_off(context.vault, user, id_in(request, "id"));
}

http::Route change_route(Context& context, std::string method, std::string pattern,
                         Response (*change)(Context&, const Request&, const std::string&)) {
    return {.method = std::move(method),
            .pattern = std::move(pattern),
            .max_body = small_body,
            .handle = [&context, change](const Request& request) {
                return as_user(context, request,
                               [&](const std::string& user) { return change(context, request, user); });
            }};
}

http::Route read_route(Context& context, std::string pattern,
                       std::function<Response(const Reading&, const Request&)> read) {
    return {.method = "GET",
            .pattern = std::move(pattern),
            .handle = [&context, read = std::move(read)](const Request& request) {
                return as_user(context, request, [&](const std::string& user) {
                    return read({.vault = context.vault,
                                 .user = user,
                                 .region = request.caller,
                                 .id = id_in(request, "id"),
                                 .held = std::string(http::find(request.headers, "If-None-Match").value_or(""))},
                                request);
                });
            }};
}

}  // namespace

std::expected<std::string, Response> user_in(const Context& context, const Request& request) {
    const auto ticket = protocol::check_ticket(http::find(request.headers, "Meshsmith-Ticket").value_or(""),
                                               context.checking_key, request.caller, context.vault.clock());
    if (!ticket) return std::unexpected(http::problem(401, "ticket_refused", ticket.error()));
    return ticket->user;
}

std::vector<http::Route> region_routes(Context& context) {
    const auto plain = [&](std::string pattern, Response (*read)(const Reading&)) {
        return read_route(context, std::move(pattern),
                          [read](const Reading& reading, const Request&) { return read(reading); });
    };
    return {{.method = "GET",
             .pattern = "/region/settings",
             .handle = [&](const Request& request) { return settings_of(context, request); }},
            {.method = "POST",
             .pattern = "/region/uploads",
             .admit =
                 [&](Request& request) {
                     request.max_body = max_upload_bytes(context.settings.policy()) + small_body;
                     return std::nullopt;
                 },
             .handle =
                 [&](const Request& request) {
                     return as_user(context, request,
                                    [&](const std::string& user) { return upload(context, request, user); });
                 }},
            read_route(context, "/region/viewer-assets/{kind}/{id}",
                       [](const Reading& reading, const Request& request) {
                           return read_viewer_asset(reading, http::find(request.parameters, "kind").value());
                       }),
            plain("/region/assets/{id}", read_modern_form),
            plain("/region/assets/{id}/renditions", read_progress),
            plain("/region/items/{id}", read_item),
            plain("/region/items/{id}/model", read_item_model),
            read_route(context, "/region/attachments",
                       [](const Reading& reading, const Request& request) {
                           return read_attachments(reading, http::find(request.query, "user").value_or(reading.user));
                       }),
            change_route(context, "POST", "/region/attachments", attach),
            change_route(context, "DELETE", "/region/attachments/{id}", detach)};
}

}  // namespace meshsmith::grid
