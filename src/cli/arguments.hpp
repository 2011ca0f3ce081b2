#pragma once

#include <expected>
#include <string>
#include <vector>

#include "cli/service_arguments.hpp"
#include "meshsmith/options.hpp"

namespace meshsmith::cli {

/// The exit status. Of several in one batch, the highest is returned.
enum class Status { done, refused, wrong_usage, failed };

enum class Command { check, policy, convert, inspect, prim };

struct Arguments {
    Command command{};
    std::vector<std::string> files;
    std::string output;
    std::string policy_file;
    Options options;
    unsigned jobs = 0;
    bool json = false;
    ServiceArguments service;
};

/// A status instead if there is nothing more to do: help or a usage error has been printed.
[[nodiscard]] std::expected<Arguments, Status> parse_arguments(int count, const char* const* words);

}  // namespace meshsmith::cli
