#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "server/region/access.hpp"
#include "server/region/fetch.hpp"
#include "server/region/ranges.hpp"
#include "server/region/routes.hpp"
#include "server/region/viewer_messages.hpp"

namespace meshsmith::region {
namespace {

/// A viewer asks six times and then never again, so it is given the longest wait that it obeys.
constexpr std::string_view longest_retry_seconds = "29";

constexpr std::array<std::string_view, 11> granted{"SimulatorFeatures",
                                                   "ViewerAsset",
                                                   "GetMesh",
                                                   "GetMesh2",
                                                   "GetTexture",
                                                   "GetObjectCost",
                                                   "GetObjectPhysicsData",
                                                   "MeshUploadFlag",
                                                   "NewFileAgentInventory",
                                                   "UpdateMaterialAgentInventory",
                                                   "UpdateMaterialTaskInventory"};

struct AssetKind {
    std::string_view parameter;
    std::string_view name;
};

constexpr AssetKind mesh{"mesh_id", "sl-mesh"};
constexpr AssetKind texture{"texture_id", "j2c-texture"};
constexpr AssetKind material{"material_id", "sl-material"};

http::Response seed(const Context& context, const http::Request& request) {
    const auto wanted = llsd_in(request);
    if (!wanted || !std::holds_alternative<llsd::Array>(wanted->data))
        return http::problem(
            400, "malformed_llsd",
            concat(wanted.error_or("The request is not an array."), " Send an array of capabilities' names."));
    llsd::Map urls;
    for (const std::string_view name : granted)
        if (std::ranges::contains(wanted->items(), name, &llsd::Value::text))
            urls.emplace_back(name, llsd::Value{concat(seed_url_of(context, request), "/", name)});
    return llsd_response(std::move(urls));
}

http::Response features(const http::Request&) {
    const llsd::Map shape_types{{"convex", {true}}, {"none", {true}}, {"prim", {true}}};
    return llsd_response({{"MeshRezEnabled", {true}},
                          {"MeshUploadEnabled", {true}},
                          {"PhysicsShapeTypes", {shape_types}},
                          {"MaxTextureResolution", {2048}},
                          {"PBRMaterialSwatchEnabled", {true}}});
}

http::Response upload_flag(const http::Request&) {
    return llsd_response({{"mesh_upload_status", {"valid"}}});
}

http::Response with_longest_retry(http::Response problem) {
    if (problem.status != 503) return problem;
    std::erase_if(problem.headers, [](const auto& header) { return header.first == "Retry-After"; });
    problem.headers.emplace_back("Retry-After", longest_retry_seconds);
    return problem;
}

std::string grid_path(const AssetKind& kind, std::string_view id) {
    return concat("/region/viewer-assets/", kind.name, "/", id);
}

std::optional<http::Response> asset_at_once(Context& context, const std::vector<AssetKind>& kinds,
                                            http::Request& request) {
    if (request.query.size() != 1) return std::nullopt;
    const auto& [parameter, id] = request.query.front();
    const auto kind = std::ranges::find(kinds, parameter, &AssetKind::parameter);
    if (kind == kinds.end() || !is_uuid(id) || !admit_known_capability(context, request)) return std::nullopt;
    return fetch_at_once(context, grid_path(*kind, id), request).transform([&](const Answer& answer) {
        return respond_with(answer, request);
    });
}

http::Response asset(Context& context, const std::vector<AssetKind>& kinds, const http::Request& request) {
    std::vector<std::string> parameters;
    for (const AssetKind& kind : kinds) {
        parameters.emplace_back(kind.parameter);
        const auto given = http::find(request.query, kind.parameter);
        if (!given) continue;
        const std::string id = lower_case(*given);
        if (!is_uuid(id))
            return http::problem(400, "malformed_id",
                                 concat(in_quotes(id), " is not a UUID. Give one as ", kind.parameter, "."));
        const Fetched fetched = fetch(context, grid_path(kind, id), Content::fixed, request);
        return fetched ? respond_with(*fetched, request) : with_longest_retry(fetched.error());
    }
    // Viewers ask here for sounds and animations too, and 404 tells them not to ask again.
    return http::problem(404, "not_found", concat("This capability serves only ", listed(parameters), "."));
}

}  // namespace

Routes viewer_routes(Context& context) {
    const auto admit = std::bind_front(admit_capability, std::ref(context));
    const auto get = [&](std::string_view name, std::function<http::Response(const http::Request&)> handle) {
        return http::Route{.method = "GET",
                           .pattern = concat("/caps/{capability}/", name),
                           .admit = admit,
                           .handle = std::move(handle)};
    };
    const auto serving = [&](std::string_view name, const std::vector<AssetKind>& kinds) {
        http::Route route = get(name, std::bind_front(asset, std::ref(context), kinds));
        route.answer_at_once = std::bind_front(asset_at_once, std::ref(context), kinds);
        return route;
    };
    return {{.method = "POST",
             .pattern = "/caps/{capability}",
             .max_body = 64 << 10,
             .admit = admit,
             .handle = std::bind_front(seed, std::cref(context))},
            get("SimulatorFeatures", features),
            get("MeshUploadFlag", upload_flag),
            serving("ViewerAsset", {mesh, texture, material}),
            serving("GetMesh", {mesh}),
            serving("GetMesh2", {mesh}),
            serving("GetTexture", {texture})};
}

}  // namespace meshsmith::region
