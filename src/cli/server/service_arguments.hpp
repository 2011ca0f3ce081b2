#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/common/program.hpp"
#include "server/storage/bucket_location.hpp"

namespace meshsmith::cli {

/// For `serve`, `grid`, `region`, `worker`, `ticket` and `admin`. What is absent keeps the service's own default.
struct ServiceArguments {
    std::string command;
    std::string task;
    std::string config;
    std::string data;
    std::string database;
    storage::BucketLocation bucket;
    std::string grid_url;
    std::string credential;
    std::string listen;
    std::string public_url;
    std::string policy_file;
    std::string log_level = "info";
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

    std::string user;
    std::string region = "local";
    std::optional<double> seconds;
    std::optional<double> grace_days;
    std::string role;
    std::string name;
    std::vector<unsigned> at;
    bool remove = false;
    bool revoke = false;
    bool failed = false;
    bool json = false;
};

/// A flag wins over the environment, and the environment over the file of `--config`.
/// It returns a status if there is nothing more to do, as help or an error has been printed.
[[nodiscard]] std::expected<ServiceArguments, Status> parse_service_arguments(CommandLine words);

}  // namespace meshsmith::cli
