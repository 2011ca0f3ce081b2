#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/gate/gate.hpp"
#include "server/region/access.hpp"
#include "server/region/fetch.hpp"
#include "server/region/ranges.hpp"
#include "server/region/routes.hpp"
#include "server/region/upload_query.hpp"

namespace meshsmith::region {
namespace {

Refusal admit_upload(Context& context, http::Request& request) {
    if (Refusal refusal = admit_bearer(context, request)) return refusal;
    if (const auto fault = upload_query_fault(request.query)) return http::problem(400, "invalid_option", *fault);
    if (Refusal refusal = spend_token(context, context.uploads, request)) return refusal;
    const auto terms = context.grid.terms();
    if (const auto too_large = gate::check_file_size(declared_bytes(request), terms->policy))
        return http::problem(413, "file_too_large", concat(too_large->message, " ", too_large->remedy),
                             {{"refusals", json_of(Findings{*too_large})}, {"warnings", Json::array()}});
    request.max_body = terms->policy.max_file_bytes;
    return std::nullopt;
}

http::Response upload(Context& context, const http::Request& request) {
    const GridReply reply =
        context.grid.upload(upload_head(request.query), {&request.body.bytes, 1}, ticket_of(request), request);
    http::Response response = relayed(reply);
    if (response.status == 201)
        response.headers.emplace_back("Location", concat(context.settings.public_url, "/session/assets/",
                                                         json_in(response).root["assetId"].text().value_or("")));
    return response;
}

enum class NotYet { is_passed_on, is_waited_for };

/// `/session/COLLECTION/{id}TAIL`, which the grid has under `/region`.
http::Route read_route(Context& context, std::string_view collection, std::string_view tail, NotYet not_yet) {
    const auto handle = [=, &context](const http::Request& request) {
        std::string id = lower_case(http::find(request.parameters, "id").value_or(""));
        // A material's glTF names its textures so, relative to its own URL.
        if (constexpr std::string_view png = ".png"; id.ends_with(png)) id.resize(id.size() - png.size());
        if (!is_uuid(id))
            return http::problem(404, "not_found",
                                 concat(in_quotes(id), " is not a UUID. Use an id that an upload gave."));
        const std::string path = concat("/region/", collection, "/", id, tail);
        const Fetched fetched = not_yet == NotYet::is_waited_for ? fetch_patiently(context, path, request)
                                                                 : fetch(context, path, Content::changing, request);
        return fetched ? respond_with(*fetched, request) : fetched.error();
    };
    return {.method = "GET",
            .pattern = concat("/session/", collection, "/{id}", tail),
            .admit = std::bind_front(admit_bearer, std::ref(context)),
            .handle = handle};
}

http::Response grant_seed(const Context& context, const http::Request& request) {
    http::Response response =
        http::json_response(200, Json::object({{"seedCapability", new_seed_url(context, request)}}));
    response.headers.emplace_back("Cache-Control", "no-store");
    return response;
}

}  // namespace

Routes session_routes(Context& context) {
    return {{.method = "POST",
             .pattern = "/session/uploads/mesh",
             .admit = std::bind_front(admit_upload, std::ref(context)),
             .handle = std::bind_front(upload, std::ref(context))},
            read_route(context, "assets", "", NotYet::is_waited_for),
            read_route(context, "assets", "/renditions", NotYet::is_passed_on),
            read_route(context, "items", "", NotYet::is_passed_on),
            read_route(context, "items", "/model", NotYet::is_waited_for),
            {.method = "POST",
             .pattern = "/session/viewer",
             .max_body = 4096,  // Unread, but many clients cannot POST without one.
             .admit = std::bind_front(admit_bearer, std::ref(context)),
             .handle = std::bind_front(grant_seed, std::cref(context))}};
}

}  // namespace meshsmith::region
