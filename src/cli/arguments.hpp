#pragma once

#include <expected>
#include <string>
#include <vector>

#include "cli/service_arguments.hpp"
#include "import/request.hpp"
#include "meshsmith/options.hpp"
#include "store/child.hpp"

namespace meshsmith::cli {

/// The exit status. Of several in one batch, the highest is returned.
enum class Status { done, refused, wrong_usage, failed };

enum class Command { check, policy, convert, inspect, prim, import_model, export_archive };

struct Arguments {
    Command command{};
    std::vector<std::string> files;
    std::string output;
    std::string policy_file;
    Options options;
    import::Choices choices;
    store::ChildLimits import_limits{.time = std::chrono::minutes(2)};
    std::array<double, 3> base{128, 128, 25};  ///< Where an OAR's models stand.
    unsigned jobs = 0;
    bool json = false;
    bool report = false;
    ServiceArguments service;
};

/// A status instead if there is nothing more to do: help or a usage error has been printed.
[[nodiscard]] std::expected<Arguments, Status> parse_arguments(int count, const char* const* words);

}  // namespace meshsmith::cli
