#include "server/grid/grid.hpp"

#include <thread>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/rest.hpp"
#include "base/text.hpp"
#include "os/log.hpp"
#include "server/grid/assets.hpp"
#include "server/grid/queue.hpp"
#include "server/grid/renditions.hpp"
#include "server/grid/routes.hpp"
#include "server/grid/tasks.hpp"

namespace meshsmith::grid {
namespace {

using http::Request;
using http::Response;
using http::Route;

/// The cause can name paths and hosts, so it goes to the log and not to the caller.
Response outage_response(const storage::Outage& outage) {
    os::log(os::Level::error, "storage_failed", {{"cause", outage.what()}});
    if (dynamic_cast<const LostAsset*>(&outage))
        return http::problem(500, "asset_lost",
                             "The grid's copy of this upload is missing or damaged. Ask its operator to restore it.");
    if (dynamic_cast<const Garbled*>(&outage))
        return http::try_later("wrong_bytes",
                               "The grid's storage gives wrong bytes for this. Try again shortly, and tell the grid's "
                               "operator if it lasts.",
                               5);
    return http::try_later("storage_unavailable",
                           "The grid's storage has failed, and its log says how. Try again shortly.", 5);
}

std::optional<Response> check_credential(Context& context, std::string_view role, Request& request) {
    const std::string_view secret = http::bearer_of(request);
    std::optional<Holder> holder;
    for (const auto& [own, own_holder] : context.settings.own_credentials)
        if (sha256(bytes_of(own)) == sha256(bytes_of(secret))) holder = own_holder;
    if (!holder) holder = holder_of(context.vault, secret);
    if (!holder)
        return http::problem(401, "credential_refused",
                             "The grid knows no such credential. Get one from `meshsmith admin credential`.");
    request.caller = holder->name;
    if (holder->role == role) return std::nullopt;
    return http::problem(
        403, "credential_refused",
        concat("This route is for the ", role, " role, and the credential is for the ", holder->role, " role."));
}

/// With no role, anyone may use it.
Route guarded(Context& context, std::string_view role, Route route) {
    route.admit = [&context, role, admit = std::move(route.admit)](Request& request) -> std::optional<Response> {
        try {
            if (auto refusal = role.empty() ? std::nullopt : check_credential(context, role, request)) return refusal;
            return admit ? admit(request) : std::nullopt;
        } catch (const storage::Outage& outage) {
            return outage_response(outage);
        }
    };
    route.handle = [handle = std::move(route.handle)](const Request& request) {
        try {
            return handle(request);
        } catch (const storage::Outage& outage) {
            return outage_response(outage);
        }
    };
    return route;
}

Response answer_task(Vault& vault, std::string_view task, const Request& request) {
    const auto options = parse_json(request.body.bytes.empty() ? "{}" : text_of(request.body.bytes));
    if (!options || !options->root.is_object())
        return http::problem(400, "bad_request", "Send the options as a JSON object.");
    const auto report = run_task(vault, task, options->root);
    return report ? http::json_response(200, *report) : http::problem(400, "bad_request", report.error());
}

Response figures(Context& context) {
    Vault& vault = context.vault;
    const storage::Row queue = *vault.database.first("SELECT COUNT(*), MIN(queued_at) FROM jobs");
    const storage::Row failed = *vault.database.first("SELECT COUNT(*) FROM conversions WHERE failed_by IS NOT NULL");
    context.metrics.set_gauge("jobs", {}, static_cast<double>(queue.number(0)));
    context.metrics.set_gauge("oldest_job_seconds", {},
                              queue.number(0) == 0 ? 0 : static_cast<double>(vault.clock() - queue.number(1)) / 1000);
    context.metrics.set_gauge("failed_assets", {}, static_cast<double>(failed.number(0)));
    return context.metrics.response();
}

std::vector<Route> routes_of(Context& context) {
    std::vector<Route> routes;
    const auto add = [&](std::string_view role, std::vector<Route> more) {
        for (Route& route : more) routes.push_back(guarded(context, role, std::move(route)));
    };
    add("region", region_routes(context));
    add("region", scene_routes(context));
    add("worker", worker_routes(context));
    add("operator", {{.method = "POST",
                      .pattern = "/operator/tickets",
                      .max_body = small_body,
                      .handle = [&](const Request& request) { return answer_task(context.vault, "ticket", request); }},
                     {.method = "POST",
                      .pattern = "/operator/tasks/{task}",
                      .max_body = small_body,
                      .handle = [&](const Request& request) {
                          return answer_task(context.vault, http::find(request.parameters, "task").value(), request);
                      }}});
    add("", {{.method = "GET",
              .pattern = "/healthz",
              .handle =
                  [&](const Request&) {
                      context.vault.database.run("SELECT 1 FROM secrets");
                      return http::json_response(200, Json::object({{"status", "ok"}}));
                  }},
             {.method = "GET", .pattern = "/metrics", .handle = [&](const Request&) { return figures(context); }}});
    return routes;
}

/// Gives up on lapsed jobs, and walks the assets slowly for missing renditions that no one has asked for.
void keep_house(Vault& vault, const std::stop_token& stop) {
    // Each rendition costs a call to a bucket, and its owner may pay by the call.
    const std::size_t assets_a_second = vault.blobs->is_remote() ? 1 : 100;
    constexpr int seconds_between_rounds = 60;
    std::string after;
    for (int pause = 0; rest(std::chrono::seconds(1), stop);) {
        try {
            give_up_on_lapsed_jobs(vault);
            if (--pause > 0) continue;
            patrol(vault, after, assets_a_second);
            pause = after.empty() ? seconds_between_rounds : 0;
        } catch (const std::exception& failure) {
            os::log(os::Level::error, "housekeeping_failed", {{"cause", failure.what()}});
        }
    }
}

}  // namespace

std::string id_in(const Request& request, std::string_view parameter) {
    const std::string id = lower_case(http::find(request.parameters, parameter).value_or(""));
    return is_uuid(id) ? id : std::string(null_id);
}

struct Grid::State {
    Context context;
    http::Server server;
    std::jthread housekeeper;
};

std::expected<Grid, std::string> Grid::start(Vault& vault, const Settings& settings) {
    auto server = http::Server::listen(settings.listen, settings.limits);
    if (!server) return std::unexpected(std::move(server.error()));
    std::unique_ptr<State> state(new State{
        .context = {.vault = vault, .settings = settings, .checking_key = protocol::checking_key_of(vault.signing_key)},
        .server = std::move(*server),
        .housekeeper = std::jthread([&vault](const std::stop_token& stop) { keep_house(vault, stop); })});
    state->server.start("grid", routes_of(state->context), state->context.metrics);
    return Grid(std::move(state));
}

Grid::Grid(std::unique_ptr<State> state) : state_(std::move(state)) {}
Grid::Grid(Grid&&) noexcept = default;
Grid& Grid::operator=(Grid&&) noexcept = default;
Grid::~Grid() = default;

std::string Grid::url() const {
    return state_->server.url();
}

}  // namespace meshsmith::grid
