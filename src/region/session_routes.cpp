#include "core/findings.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "gate/gate.hpp"
#include "region/access.hpp"
#include "region/fetch.hpp"
#include "region/ranges.hpp"
#include "region/routes.hpp"
#include "region/upload_query.hpp"

namespace meshsmith::region {
namespace {

Refusal admit_upload(Context& context, net::Request& request) {
    if (Refusal refusal = admit_bearer(context, request)) return refusal;
    if (const auto fault = upload_query_fault(request.query)) return net::problem(400, "invalid_option", *fault);
    if (Refusal refusal = spend_token(context, context.uploads, request)) return refusal;
    const auto terms = context.grid.terms();
    if (const auto too_large = gate::check_file_size(declared_bytes(request), terms->policy))
        return net::problem(413, "file_too_large", concat(too_large->message, " ", too_large->remedy),
                            {{"refusals", json_of(Findings{*too_large})}, {"warnings", Json::array()}});
    request.max_body = terms->policy.max_file_bytes;
    return std::nullopt;
}

net::Response upload(Context& context, const net::Request& request) {
    const GridReply reply =
        context.grid.upload(upload_head(request.query), {&request.body.bytes, 1}, ticket_of(request), request);
    net::Response response = relayed(reply);
    if (response.status == 201)
        response.headers.emplace_back("Location", concat(context.settings.public_url, "/session/assets/",
                                                         json_in(response).root["assetId"].text().value_or("")));
    return response;
}

enum class NotYet { is_passed_on, is_waited_for };

/// `/session/COLLECTION/{id}TAIL`, which the grid has under `/region`.
net::Route read_route(Context& context, std::string_view collection, std::string_view tail, NotYet not_yet) {
    const auto handle = [=, &context](const net::Request& request) {
        std::string id = lower_case(net::find(request.parameters, "id").value_or(""));
        // A material's glTF names its textures so, relative to its own URL.
        if (constexpr std::string_view png = ".png"; id.ends_with(png)) id.resize(id.size() - png.size());
        if (!is_uuid(id))
            return net::problem(404, "not_found",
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

net::Response grant_seed(const Context& context, const net::Request& request) {
    net::Response response =
        net::json_response(200, Json::object({{"seedCapability", new_seed_url(context, request)}}));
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
