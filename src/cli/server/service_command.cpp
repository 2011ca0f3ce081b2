#include <csignal>

#include "base/text.hpp"
#include "cli/common/policy_source.hpp"
#include "cli/common/print.hpp"
#include "cli/server/commands.hpp"
#include "meshsmith/version.hpp"
#include "server/grid/grid.hpp"
#include "server/region/region.hpp"
#include "server/worker/worker.hpp"

namespace meshsmith::cli {
namespace {

/// The services that this process runs. They stop in the reverse of this order, so each outlives those that call it.
struct Services {
    std::unique_ptr<grid::Store> store;
    std::optional<grid::Grid> grid;
    std::optional<worker::Worker> worker;
    std::optional<region::Region> region;
};

/// The error says why not, and what to do.
using Started = std::expected<void, std::string>;

template <typename Service>
Started keep(std::optional<Service>& place, std::expected<Service, std::string> started) {
    return std::move(started).transform([&](Service service) { place = std::move(service); });
}

Started start_grid(Services& services, const ServiceArguments& arguments,
                   std::map<std::string, grid::Principal> own_credentials = {}) {
    auto policy = follow_policy(arguments.policy_file);
    if (!policy) return std::unexpected(std::move(policy.error().message));
    auto store = grid::open_store(arguments.store, grid::IfMissing::create);
    if (!store) return std::unexpected(std::move(store.error()));
    services.store = std::move(*store);

    grid::Settings settings{.policy = std::move(*policy), .own_credentials = std::move(own_credentials)};
    if (!arguments.listen.empty()) settings.listen = arguments.listen;
    if (arguments.quota_gib) settings.quota_bytes = static_cast<std::uint64_t>(*arguments.quota_gib * 0x1p30);
    if (arguments.lease_seconds) settings.lease_length = *arguments.lease_seconds * protocol::Time{1000};
    return keep(services.grid, grid::Grid::start(*services.store, settings));
}

Started start_worker(Services& services, const ServiceArguments& arguments) {
    worker::Settings settings{
        .grid_url = arguments.grid_url, .credential = arguments.credential, .listen = arguments.listen};
    settings.slots = arguments.workers.value_or(settings.slots);
    if (arguments.job_memory_mib) settings.limits.memory_bytes = std::uint64_t{*arguments.job_memory_mib} << 20;
    if (arguments.job_seconds)
        settings.limits.time = std::chrono::milliseconds(std::llround(*arguments.job_seconds * 1000));
    return keep(services.worker, worker::Worker::start(settings));
}

Started start_region(Services& services, const ServiceArguments& arguments) {
    region::Settings settings{.public_url = arguments.public_url,
                              .data = arguments.store.data,
                              .grid_url = arguments.grid_url,
                              .credential = arguments.credential};
    if (!arguments.listen.empty()) settings.listen = arguments.listen;
    if (arguments.cache_mib) settings.cache_bytes = std::uint64_t{*arguments.cache_mib} << 20;
    if (arguments.uploads_a_minute) settings.uploads_a_minute = *arguments.uploads_a_minute;
    if (arguments.max_connections) settings.limits.connections = *arguments.max_connections;
    if (arguments.header_seconds) settings.limits.header = std::chrono::seconds(*arguments.header_seconds);
    if (arguments.max_objects) settings.max_objects = *arguments.max_objects;
    if (arguments.crossing_seconds)
        settings.crossing_patience = std::chrono::milliseconds(std::llround(*arguments.crossing_seconds * 1000));
    preview::Settings& previews = settings.previews;
    previews.web_import = arguments.web_import;
    if (arguments.preview_memory_mib) previews.limits.memory_bytes = std::uint64_t{*arguments.preview_memory_mib} << 20;
    if (arguments.preview_seconds)
        previews.limits.time = std::chrono::milliseconds(std::llround(*arguments.preview_seconds * 1000));
    return keep(services.region, region::Region::start(settings));
}

/// The same three services, joined over loopback by credentials that last as long as the process.
Started start_together(Services& services, const ServiceArguments& arguments) {
    ServiceArguments for_grid = arguments;
    ServiceArguments for_region = arguments;
    ServiceArguments for_worker = arguments;
    for_grid.listen = "127.0.0.1:0";
    for_region.store.data = arguments.store.data + "/region";
    for_region.credential = grid::new_credential();
    for_worker.listen.clear();
    for_worker.credential = grid::new_credential();
    return start_grid(services, for_grid,
                      {{for_region.credential, {"region", "local"}}, {for_worker.credential, {"worker", "local"}}})
        .and_then([&] {
            for_region.grid_url = for_worker.grid_url = services.grid->url();
            return start_region(services, for_region);
        })
        .and_then([&] { return start_worker(services, for_worker); });
}

Started start(Services& services, const ServiceArguments& arguments) {
    if (arguments.command == "grid") return start_grid(services, arguments);
    if (arguments.command == "region") return start_region(services, arguments);
    return arguments.command == "worker" ? start_worker(services, arguments) : start_together(services, arguments);
}

/// Standard output may end up in a log, so the ticket is for a user that no person shares. It stands in the fragment,
/// which a browser sends to no server or proxy.
std::string link_line(const Services& services, const ServiceArguments& arguments) {
    const double seconds = arguments.link_seconds ? *arguments.link_seconds : grid::default_ticket_seconds;
    if (!services.grid || !services.region || seconds == 0) return "";
    const grid::Store& store = *services.store;
    const protocol::Ticket ticket{.user = "meshsmith-page",
                                  .region = "local",
                                  .expires = store.clock() + static_cast<protocol::Time>(seconds * 1000)};
    return concat("preview models at ", services.region->public_url(), "/#ticket=", sign(ticket, store.signing_key),
                  "\n");
}

}  // namespace

Status run_service(const ServiceArguments& arguments) {
    // Blocked before any thread starts, they reach only the wait below.
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, nullptr);
    os::set_log_level(arguments.log_level);

    std::optional<Services> services(std::in_place);
    if (const Started started = start(*services, arguments); !started) {
        print_error(started.error(), false);
        return Status::wrong_usage;
    }
    const std::string url = services->region ? services->region->url()
                            : services->grid ? services->grid->url()
                                             : services->worker->url();
    os::log(os::Level::info, "started",
            {{"command", arguments.command},
             {"generator", generator()},
             {"url", url},
             {"grid", services->grid ? services->grid->url() : arguments.grid_url}});
    print(url.empty() ? "waiting for jobs\n" : concat("listening on ", url, "\n", link_line(*services, arguments)));

    int received = 0;
    sigwait(&stops, &received);
    os::log(os::Level::info, "stopping", {{"signal", received}});
    services.reset();
    os::log(os::Level::info, "stopped");
    os::flush_log();
    return Status::done;
}

}  // namespace meshsmith::cli
