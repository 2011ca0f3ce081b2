#include <algorithm>
#include <deque>

#include "base/bundle.hpp"
#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "server/grid/assets.hpp"
#include "server/grid/queue.hpp"
#include "server/grid/renditions.hpp"
#include "server/grid/routes.hpp"

namespace meshsmith::grid {
namespace {

using http::Request;
using http::Response;

constexpr std::uint64_t largest_result = 768 << 20;

Response bad_request(std::string_view detail) {
    return http::problem(400, "bad_request", detail);
}

Response acknowledgement(bool held) {
    return held ? Response{.status = 204}
                : http::problem(409, "lease_lapsed", "The lease has lapsed, and the job is no longer yours. Drop it.");
}

/// All that a worker needs, so that it has no way to ask for anything else.
Bytes job_bundle(Context& context, const Lease& lease) {
    Vault& vault = context.vault;
    const Asset asset = find_asset(vault.database, lease.asset_id).value();
    const storage::Row choices =
        vault.database
            .first("SELECT a.options, p.body FROM assets a JOIN policies p ON p.id = a.policy_id WHERE a.id = $1",
                   {asset.id})
            .value();
    std::deque<Bytes> files{read_canonical(vault, asset)};
    Json ids = Json::array();
    if (asset.type == "object") {
        for (const storage::Row& row :
             vault.database.run("SELECT named_id FROM mentions WHERE holder = $1 ORDER BY named_id", {asset.id})) {
            ids.push_back(row[0]);
            files.push_back(read_canonical(vault, find_asset(vault.database, row[0]).value()));
        }
    }
    return write_bundle(Json::object({{"lease", lease.token},
                                      {"milliseconds", context.settings.lease_length},
                                      {"assetId", asset.id},
                                      {"type", asset.type},
                                      {"options", stored_json(choices[0])},
                                      {"policy", stored_json(choices[1])},
                                      {"ids", ids}}),
                        std::vector<ByteView>(files.begin(), files.end()));
}

/// Wrong bytes may be a fault on their way from a bucket, until they have kept a job waiting for an hour.
bool is_lost(Vault& vault, std::string_view asset_id, const storage::Outage& outage) {
    constexpr Time patience = Time{3600} * 1000;
    if (!dynamic_cast<const Garbled*>(&outage)) return dynamic_cast<const LostAsset*>(&outage) != nullptr;
    return vault.database
        .first("SELECT 1 FROM jobs WHERE asset_id = $1 AND queued_at < $2", {asset_id, vault.clock() - patience})
        .has_value();
}

Response lease(Context& context, const Request& request) {
    constexpr std::uint64_t longest_wait = 30'000;
    const auto json = parse_json(text_of(request.body.bytes));
    const std::string_view generator = json ? json->root["generator"].text().value_or("") : "";
    if (!protocol::is_name(generator)) return bad_request("Send JSON with the worker's `generator`.");
    const std::optional<Lease> leased =
        lease_job(context.vault, {.worker = request.caller,
                                  .generator = std::string(generator),
                                  .lease_length = context.settings.lease_length,
                                  .patience = std::chrono::milliseconds(std::min(
                                      json->root["waitMilliseconds"].whole_number().value_or(0), longest_wait)),
                                  .has_left = request.is_abandoned});
    if (!leased) return {.status = 204};
    try {
        return {.headers = {{"Content-Type", std::string(bundle_type)}},
                .body = http::body_of(job_bundle(context, *leased))};
    } catch (const storage::Outage& outage) {
        if (is_lost(context.vault, leased->asset_id, outage)) {
            const Findings refusals{
                {.code = Code::conversion_failed,
                 .message = "The grid could not read the uploaded file from its storage.",
                 .remedy = "Ask the grid's operator to run `admin verify`, and then `admin regenerate --failed`."}};
            std::ignore = fail_job(context.vault, leased->token, json_of(refusals).compact(), true);
        } else {
            // The storage may come back, and the job is not to blame.
            std::ignore = postpone_job(context.vault, leased->token, context.settings.lease_length);
        }
        throw;
    }
}

Response take_result(Context& context, const Request& request) {
    const std::optional<Bundle> bundle = read_bundle(request.body.bytes);
    const std::vector<JsonView> entries = bundle ? bundle->head.root["renditions"].items() : std::vector<JsonView>{};
    if (entries.empty() || entries.size() != bundle->files.size() || !bundle->head.root["manifest"].is_object())
        return bad_request("Send a bundle of a manifest, and an entry and a file for each rendition.");
    std::vector<NewRendition> renditions;
    for (const JsonView& entry : entries) {
        const NewRendition& rendition =
            renditions.emplace_back(std::string(entry["kind"].text().value_or("")),
                                    std::string(entry["id"].text().value_or("")), bundle->files[renditions.size()]);
        if (!protocol::is_name(rendition.kind) || rendition.id != derived_id(rendition.kind, rendition.bytes))
            return bad_request("A rendition's id is not the one that its kind and bytes make.");
    }
    const bool held =
        publish(context.vault, id_in(request, "lease"), bundle->head.root["manifest"].copy().compact(), renditions);
    context.metrics.count("results_total", {{"outcome", held ? "published" : "late"}});
    return acknowledgement(held);
}

Response take_failure(Context& context, const Request& request) {
    const auto json = parse_json(text_of(request.body.bytes));
    const std::vector<JsonView> refusals = json ? json->root["refusals"].items() : std::vector<JsonView>{};
    if (refusals.empty() || !refusals.front()["message"].text())
        return bad_request("Send JSON with `refusals`, each with a `message`.");
    context.metrics.count("results_total", {{"outcome", "failed"}});
    return acknowledgement(fail_job(context.vault, id_in(request, "lease"), json->root["refusals"].copy().compact(),
                                    json->root["retry"].boolean().value_or(false)));
}

Response renew(Context& context, const Request& request) {
    return acknowledgement(renew_lease(context.vault, id_in(request, "lease"), context.settings.lease_length));
}

Response take_back(Context& context, const Request& request) {
    return acknowledgement(return_job(context.vault, id_in(request, "lease")));
}

}  // namespace

std::vector<http::Route> worker_routes(Context& context) {
    const auto route = [&](std::string method, std::string pattern, std::uint64_t max_body,
                           Response (*handle)(Context&, const Request&)) {
        return http::Route{.method = std::move(method),
                           .pattern = std::move(pattern),
                           .max_body = max_body,
                           .handle = [&context, handle](const Request& request) { return handle(context, request); }};
    };
    return {route("POST", "/worker/leases", small_body, lease),
            route("POST", "/worker/leases/{lease}/renewal", small_body, renew),
            route("POST", "/worker/leases/{lease}/result", largest_result, take_result),
            route("POST", "/worker/leases/{lease}/failure", 16 * small_body, take_failure),
            route("DELETE", "/worker/leases/{lease}", 0, take_back)};
}

}  // namespace meshsmith::grid
