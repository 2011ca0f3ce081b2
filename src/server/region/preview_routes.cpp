#include "base/text.hpp"
#include "server/region/access.hpp"
#include "server/region/drop.hpp"
#include "server/region/preview/previews.hpp"
#include "server/region/ranges.hpp"
#include "server/region/routes.hpp"

namespace meshsmith::region {
namespace {

std::string_view id_of(const http::Request& request) {
    return http::find(request.parameters, "id").value_or("");
}

/// Another user's gets the same answer.
http::Response no_such_preview() {
    return http::problem(404, "not_found", "You have no such preview. It may have expired: drop the model again.");
}

Refusal admit_drop(Context& context, http::Request& request) {
    constexpr std::uint64_t room_for_json = 2 << 20;
    if (Refusal refusal = admit_bearer(context, request)) return refusal;
    if (Refusal refusal = spend_token(context, context.uploads, request)) return refusal;
    const DropLimits limits = drop_limits(context.grid.terms()->policy, context.settings.previews.web_import);
    request.max_body = limits.bytes + room_for_json;
    return declared_bytes(request) > request.max_body ? Refusal(drop_too_large(limits)) : std::nullopt;
}

http::Response start(Context& context, const http::Request& request) {
    auto job = read_drop(request.body.bytes, context.grid.known_terms()->policy, context.settings.previews.web_import);
    if (!job) return std::move(job.error());
    const auto id = context.previews->add(request.caller, std::move(*job));
    if (!id) return http::try_later("region_busy", "Too many previews are waiting. Try again in a moment.", 5);
    http::Response response = http::json_response(202, Json::object({{"id", *id}}));
    response.headers.emplace_back("Location", concat(context.settings.public_url, "/session/previews/", *id));
    return response;
}

http::Response describe_preview(Context& context, const http::Request& request) {
    const auto outcome = context.previews->find(request.caller, id_of(request));
    if (!outcome) return no_such_preview();
    http::Response response = http::json_response(200, json_of(*outcome));
    response.headers.emplace_back("Cache-Control", "no-store");
    return response;
}

http::Response send_file(Context& context, const http::Request& request) {
    const auto outcome = context.previews->find(request.caller, id_of(request));
    if (!outcome) return no_such_preview();
    if (outcome->progress < 1) return http::try_later("not_yet", "The preview is not ready. Try again in a moment.", 1);
    const std::string_view name = http::find(request.parameters, "name").value_or("");
    const auto file = outcome->files.find(name);
    if (file == outcome->files.end())
        return http::problem(404, "not_found",
                             concat("The preview has no file ", in_quotes(name),
                                    ". One that is ready has its manifest's, source.glb, model.oar and model.iar."));
    return respond_with({.body = file->second.body,
                         .type = name.ends_with(".glb") ? "model/gltf-binary" : "application/octet-stream",
                         .etag = concat("\"", file->second.sha256, "\"")},
                        request);
}

http::Response forget(Context& context, const http::Request& request) {
    return context.previews->forget(request.caller, id_of(request)) ? http::Response{.status = 204} : no_such_preview();
}

}  // namespace

Routes preview_routes(Context& context) {
    const auto route = [&](const char* method, std::string_view tail, auto admit, auto handle) {
        return http::Route{.method = method,
                           .pattern = concat("/session/previews", tail),
                           .admit = std::bind_front(admit, std::ref(context)),
                           .handle = std::bind_front(handle, std::ref(context))};
    };
    return {route("POST", "", admit_drop, start), route("GET", "/{id}", admit_bearer, describe_preview),
            route("DELETE", "/{id}", admit_bearer, forget),
            route("GET", "/{id}/files/{name}", admit_bearer, send_file)};
}

}  // namespace meshsmith::region
