#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bucket/location.hpp"

namespace CLI {
class App;
}

namespace meshsmith::cli {

/// For `serve`, `grid`, `region`, `worker`, `ticket` and `admin`. What is absent keeps the service's own default.
struct ServiceArguments {
    std::string command;  ///< Empty for any other command.
    std::string task;
    std::string config;
    std::string data;
    std::string database;
    bucket::BucketLocation bucket;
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
};

void add_service_commands(CLI::App& app, ServiceArguments& arguments, bool& json);

/// After parsing, takes what neither a flag nor the environment set from the file of `--config`.
/// It returns what is wrong with the arguments, if anything is.
[[nodiscard]] std::optional<std::string> finish_service_arguments(CLI::App& app, ServiceArguments& arguments);

}  // namespace meshsmith::cli
