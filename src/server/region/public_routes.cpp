#include "base/text.hpp"
#include "server/protocol/wearing.hpp"
#include "server/region/drop.hpp"
#include "server/region/preview/previews.hpp"
#include "server/region/routes.hpp"
#include "server/region/scene/scene.hpp"

namespace meshsmith::region {
namespace {

http::Response capabilities(Context& context) {
    const auto terms = context.grid.terms();
    if (!terms) return relayed(std::unexpected(Outage::away));
    const Settings& settings = context.settings;
    const auto url = [&](std::string_view path) { return concat(settings.public_url, path); };
    const Json limits = Json::object({{"maxFileBytes", terms->policy.max_file_bytes},
                                      {"maxUploadBytes", terms->max_upload_bytes},
                                      {"uploadsAMinute", settings.uploads_a_minute},
                                      {"maxObjects", settings.max_objects},
                                      {"maxAttachments", protocol::max_attachments},
                                      {"regionMetres", std::lround(scene::region_side)},
                                      {"maxHeaderBytes", settings.limits.header_bytes}});
    const DropLimits drop = drop_limits(terms->policy, settings.previews.web_import);
    const Json preview =
        Json::object({{"webImport", settings.previews.web_import}, {"maxBytes", drop.bytes}, {"maxFiles", drop.files}});
    const Json routes = Json::object({{"uploadMesh", url("/session/uploads/mesh")},
                                      {"previews", url("/session/previews")},
                                      {"asset", url("/session/assets/{id}")},
                                      {"renditions", url("/session/assets/{id}/renditions")},
                                      {"item", url("/session/items/{id}")},
                                      {"itemModel", url("/session/items/{id}/model")},
                                      {"objects", url("/session/objects")},
                                      {"object", url("/session/objects/{id}")},
                                      {"handoff", url("/session/objects/{id}/handoff")},
                                      {"rays", url("/session/rays")},
                                      {"attachments", url("/session/attachments")},
                                      {"attachment", url("/session/attachments/{id}")},
                                      {"viewer", url("/session/viewer")},
                                      {"openapi", url("/openapi.json")}});
    return http::json_response(200, Json::object({{"region", terms->region},
                                                  {"generator", terms->generator},
                                                  {"mesh", terms->published_policy},
                                                  {"limits", limits},
                                                  {"preview", preview},
                                                  {"routes", routes},
                                                  {"attachmentPoints", protocol::attachment_points_json()}}));
}

/// A region without its grid still serves what it holds, so it is healthy once it can check tickets.
http::Response health(Context& context) {
    if (!context.grid.terms(1000)) return relayed(std::unexpected(Outage::away));
    return http::json_response(
        200, Json::object({{"status", "ok"}, {"grid", context.grid.is_reachable() ? "available" : "unavailable"}}));
}

http::Response metrics(Context& context) {
    context.metrics.set_gauge("region_cache_bytes", {}, static_cast<double>(context.cache.bytes()));
    context.metrics.set_gauge("region_grid_available", {}, context.grid.is_reachable() ? 1 : 0);
    context.previews->report_figures();
    scene::report_figures(*context.scene, context.metrics);
    return context.metrics.response();
}

http::Response description(const Context& context) {
    Json document = parse_json(openapi_description()).value().root.copy();
    document["servers"] = Json::array({Json::object({{"url", context.settings.public_url}})});
    return http::json_response(200, document);
}

}  // namespace

Routes public_routes(Context& context) {
    const auto always = [](const char* pattern, http::Response response) {
        return http::Route{.method = "GET",
                           .pattern = pattern,
                           .handle = [response = std::move(response)](const http::Request&) { return response; }};
    };
    const auto get = [&](const char* pattern, http::Response (*handle)(Context&)) {
        return http::Route{.method = "GET", .pattern = pattern, .handle = [&context, handle](const http::Request&) {
                               return handle(context);
                           }};
    };
    return {page_route(), always("/openapi.json", description(context)), get("/capabilities", capabilities),
            get("/healthz", health), get("/metrics", metrics)};
}

}  // namespace meshsmith::region
