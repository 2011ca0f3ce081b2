#include "server/region/scene/grid_calls.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace meshsmith::scene {

Reply GridCalls::send(const GridRequest& request) {
    if (hung_up_.stop_requested()) return {};
    const std::string body = request.body ? request.body->compact() : "";
    http::Call call{.method = request.method,
                    .url = concat(url_, "/region/scene/", request.path),
                    .headers = {{"Authorization", "Bearer " + credential_}},
                    .silence = request.silence,
                    .is_cancelled = [&] { return hung_up_.stop_requested(); }};
    if (!body.empty()) call.body = {bytes_of(body)};
    if (!request.ticket.empty()) call.headers.emplace_back("Meshsmith-Ticket", request.ticket);
    const auto response = client_.send(call);
    if (!response) return {};

    Reply reply{.status = response->status, .body = response->body};
    if (http::find(response->headers, "Content-Type").value_or("").contains("json"))
        reply.json = parse_json(text_of(reply.body.bytes)).value_or(JsonDocument{});
    // Only these routes' own refusals are final. A proxy's, or an older grid's, says nothing of the scene.
    const std::string code = reply.text("code");
    const bool is_final = code == "not_found" || code == "not_yours" || code == "ticket_refused" ||
                          code == "bad_request" || code == "object_exists" || code == "asset_lost";
    return reply.status < 300 || is_final ? reply : Reply{};
}

}  // namespace meshsmith::scene
