#include "base/bytes.hpp"
#include "base/text.hpp"
#include "cli/common/print.hpp"
#include "cli/server/commands.hpp"
#include "os/http/client.hpp"
#include "server/grid/move.hpp"
#include "server/grid/tasks.hpp"

namespace meshsmith::cli {
namespace {

struct Fault {
    Status status{};
    std::string message;
};

/// The task's report, as JSON.
using Report = std::expected<std::string, Fault>;

std::string options_of(const ServiceArguments& arguments) {
    Json options = Json::object({{"user", arguments.user},
                                 {"region", arguments.region},
                                 {"role", arguments.role},
                                 {"name", arguments.name},
                                 {"at", arguments.at},
                                 {"remove", arguments.remove},
                                 {"revoke", arguments.revoke},
                                 {"failed", arguments.failed}});
    if (arguments.seconds) options["seconds"] = *arguments.seconds;
    if (arguments.grace_days) options["graceDays"] = *arguments.grace_days;
    return options.compact();
}

std::expected<Json, std::string> run_on_store(const ServiceArguments& arguments) {
    const grid::VaultLocation location{
        .data = arguments.data, .database = arguments.database, .bucket = arguments.bucket};
    if (arguments.task == "move") return grid::move_vault(location);
    // These two are wanted before the first start.
    const bool may_create = arguments.task == "credential" || arguments.task == "ticket";
    const JsonDocument options = parse_json(options_of(arguments)).value();
    return grid::open_vault(location, may_create ? grid::IfMissing::create : grid::IfMissing::refuse)
        .and_then([&](const auto& vault) {
            if (vault->is_new)
                print_error(concat("There was no grid in ", location.bucket.url.empty() ? location.data : "the bucket",
                                   ", so one has been made."),
                            false);
            return grid::run_task(*vault, arguments.task, options.root);
        });
}

Report run_here(const ServiceArguments& arguments) {
    return run_on_store(arguments)
        .transform([](const Json& report) { return report.pretty(); })
        .transform_error([](std::string message) { return Fault{Status::wrong_usage, std::move(message)}; });
}

Report run_on_grid(const ServiceArguments& arguments) {
    const std::string options = options_of(arguments);
    const auto response = http::Client().send({.method = "POST",
                                               .url = concat(arguments.grid_url, "/operator/tasks/", arguments.task),
                                               .headers = {{"Authorization", "Bearer " + arguments.credential}},
                                               .body = {bytes_of(options)},
                                               .silence = std::chrono::hours(24)});
    if (!response)
        return std::unexpected(
            Fault{Status::failed, concat("The grid did not answer: ", response.error(), ". Check --grid.")});
    const auto answer = parse_json(text_of(response->body.bytes));
    if (answer && response->status == 200) return answer->root.copy().pretty();
    return std::unexpected(Fault{response->status < 500 ? Status::wrong_usage : Status::failed,
                                 concat("The grid answered with status ", response->status, ". ",
                                        answer ? answer->root["detail"].text().value_or("") : "Check --grid.")});
}

}  // namespace

Status run_admin(const ServiceArguments& arguments) {
    const bool json = arguments.json;
    const Report report = arguments.grid_url.empty() ? run_here(arguments) : run_on_grid(arguments);
    if (!report) {
        print_error(report.error().message, json);
        return report.error().status;
    }
    const JsonDocument document = parse_json(*report).value();
    // A secret is printed alone, for a shell to capture.
    const auto secret = document.root[arguments.task].text();
    print(json ? *report : secret ? concat(*secret, "\n") : describe_contents(arguments.task, document.root));
    return document.root["lostAssets"].whole_number().value_or(0) > 0 ? Status::refused : Status::done;
}

}  // namespace meshsmith::cli
