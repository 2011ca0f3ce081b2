#pragma once

#include "cli/common/program.hpp"
#include "os/log.hpp"
#include "server/grid/tasks.hpp"

namespace meshsmith::cli {

/// The arguments of `serve`, `grid`, `region`, `worker`, `ticket` and `admin`. What is absent keeps the service's own
/// default.
struct ServiceArguments {
    std::string command;
    std::string task;
    std::string config;
    grid::StoreLocation store;  ///< A region uses only its `data`.
    std::string grid_url;
    std::string credential;
    std::string listen;
    std::string public_url;
    std::string policy_file;
    os::Level log_level = os::Level::info;
    std::optional<unsigned> workers;
    std::optional<double> quota_gib;
    std::optional<unsigned> lease_seconds;
    std::optional<unsigned> job_memory_mib;
    std::optional<double> job_seconds;
    std::optional<unsigned> cache_mib;
    std::optional<unsigned> uploads_a_minute;
    std::optional<unsigned> max_connections;
    std::optional<unsigned> header_seconds;
    std::optional<unsigned> max_objects;
    std::optional<double> crossing_seconds;
    std::optional<unsigned> preview_memory_mib;
    std::optional<double> preview_seconds;
    std::optional<unsigned> link_seconds;
    bool web_import = false;

    grid::TaskOptions task_options{.region = "local"};
    bool json = false;
};

/// A flag wins over the environment, and the environment over the file of `--config`.
/// It returns a status if there is nothing more to do, as help or an error has been printed.
[[nodiscard]] std::expected<ServiceArguments, Status> parse_service_arguments(CommandLine words);

}  // namespace meshsmith::cli
