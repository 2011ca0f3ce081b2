#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "server/region/fetch.hpp"
#include "server/region/ranges.hpp"
#include "server/region/routes.hpp"
#include "server/region/viewer_messages.hpp"

namespace meshsmith::region {
namespace {

/// A viewer asks six times and then never again, so it is given the longest wait that it obeys.
constexpr std::string_view longest_retry_seconds = "29";

/// A kind of asset, and the query parameter by which a viewer asks for one.
struct AssetQuery {
    std::string_view parameter;
    Kind kind;
};

constexpr std::array<AssetQuery, 1> meshes{{{"mesh_id", "sl-mesh"}}};
constexpr std::array<AssetQuery, 1> textures{{{"texture_id", "j2c-texture"}}};
constexpr std::array<AssetQuery, 3> all_assets{{meshes[0], textures[0], {"material_id", "sl-material"}}};

/// Grants each route of the form `/caps/{capability}/NAME` that the viewer asks for.
http::Response seed(Context& context, const http::Request& request) {
    const auto wanted = llsd_in(request);
    if (!wanted || !std::holds_alternative<llsd::Array>(wanted->data))
        return http::problem(
            400, "malformed_llsd",
            concat(wanted.error_or("The request is not an array."), " Send an array of capabilities' names."));
    llsd::Map urls;
    for (const Route& route : route_table()) {
        const std::string_view name = route.pattern.substr(route.pattern.rfind('/') + 1);
        if (route.pattern == concat("/caps/{capability}/", name) &&
            std::ranges::contains(wanted->items(), name, &llsd::Value::text))
            urls.emplace_back(name, llsd::Value{concat(seed_url_of(context, request), "/", name)});
    }
    return llsd_response(std::move(urls));
}

http::Response features(Context&, const http::Request&) {
    const llsd::Map shape_types{{"convex", {true}}, {"none", {true}}, {"prim", {true}}};
    return llsd_response({{"MeshRezEnabled", {true}},
                          {"MeshUploadEnabled", {true}},
                          {"PhysicsShapeTypes", {shape_types}},
                          {"MaxTextureResolution", {2048}},
                          {"PBRMaterialSwatchEnabled", {true}}});
}

http::Response upload_flag(Context&, const http::Request&) {
    return llsd_response({{"mesh_upload_status", {"valid"}}});
}

template <const auto& queries>
std::optional<http::Response> asset_at_once(Context& context, http::Request& request) {
    if (request.query.size() != 1) return std::nullopt;
    const auto& [parameter, id] = request.query.front();
    const auto query = std::ranges::find(queries, parameter, &AssetQuery::parameter);
    if (query == queries.end() || !is_uuid(id) || !admit_known_capability(context, request)) return std::nullopt;
    const auto resource = fetch_at_once(context, viewer_asset_path(query->kind, id), request.caller);
    return resource ? std::optional(respond_with(*resource, request)) : std::nullopt;
}

template <const auto& queries>
http::Response viewer_asset(Context& context, const http::Request& request) {
    std::vector<std::string> parameters;
    for (const auto& [parameter, kind] : queries) {
        parameters.emplace_back(parameter);
        const auto given = http::find(request.query, parameter);
        if (!given) continue;
        const std::string id = lower_case(*given);
        if (!is_uuid(id))
            return http::problem(400, "malformed_id",
                                 concat(in_quotes(id), " is not a UUID. Give one as ", parameter, "."));
        const auto fetched = fetch(context, viewer_asset_path(kind, id), Content::fixed, caller_of(request));
        if (fetched) return respond_with(*fetched, request);
        Problem problem = problem_of(fetched.error());
        if (problem.status == 503) problem.retry_after = longest_retry_seconds;
        return response_of(problem);
    }
    // Viewers ask here for sounds and animations too, and 404 tells them not to ask again.
    return http::problem(404, "not_found", concat("This capability serves only ", listed(parameters), "."));
}

}  // namespace

std::vector<Route> viewer_routes() {
    // clang-format off
    return {
        {.method = "POST", .pattern = "/caps/{capability}", .access = Access::capability, .handle = seed,
         .max_body = 64 << 10,
         .openapi = R"("summary": "The seed: an array of names gives a map of URLs", "requestBody": "#Llsd",
            "responses": {"200": "#Llsd", "4XX": "#Problem"})"},
        {.method = "GET", .pattern = "/caps/{capability}/SimulatorFeatures", .access = Access::capability,
         .handle = features,
         .openapi = R"("summary": "What a viewer may switch on", "responses": {"200": "#Llsd", "404": "#Problem"})"},
        {.method = "GET", .pattern = "/caps/{capability}/MeshUploadFlag", .access = Access::capability,
         .handle = upload_flag,
         .openapi = R"("summary": "Whether the user may upload models",
            "responses": {"200": "#Llsd", "404": "#Problem"})"},
        {.method = "GET", .pattern = "/caps/{capability}/ViewerAsset", .access = Access::capability,
         .handle = viewer_asset<all_assets>, .answer_at_once = asset_at_once<all_assets>,
         .openapi = R"("summary": "A mesh, texture or material", "parameters": ["#mesh", "#texture", "#material"],
            "responses": {"200": "#ViewerAsset", "206": "#Part"})"},
        {.method = "GET", .pattern = "/caps/{capability}/GetMesh", .access = Access::capability,
         .handle = viewer_asset<meshes>, .answer_at_once = asset_at_once<meshes>,
         .openapi = R"("summary": "A mesh, for older viewers", "parameters": ["#mesh"],
            "responses": {"200": "#ViewerAsset", "206": "#Part"})"},
        {.method = "GET", .pattern = "/caps/{capability}/GetMesh2", .access = Access::capability,
         .handle = viewer_asset<meshes>, .answer_at_once = asset_at_once<meshes>,
         .openapi = R"("summary": "The same as GetMesh", "parameters": ["#mesh"],
            "responses": {"200": "#ViewerAsset", "206": "#Part"})"},
        {.method = "GET", .pattern = "/caps/{capability}/GetTexture", .access = Access::capability,
         .handle = viewer_asset<textures>, .answer_at_once = asset_at_once<textures>,
         .openapi = R"("summary": "A texture, for older viewers", "parameters": ["#texture"],
            "responses": {"200": "#ViewerAsset", "206": "#Part"})"},
    };
    // clang-format on
}

}  // namespace meshsmith::region
