#include "cli/server/commands.hpp"
#include "server/region/preview/job.hpp"
#include "server/worker/job.hpp"

namespace meshsmith::cli {
namespace {

Status run_server(CommandLine words) {
    // Workers and regions start this same program for each conversion.
    if (words.size() == 2 && words[1] == worker::child_command) worker::run_as_child();
    if (words.size() == 2 && words[1] == preview::child_command) preview::run_as_child();

    const auto arguments = parse_service_arguments(words);
    if (!arguments) return arguments.error();
    try {
        return arguments->command == "admin" ? run_admin(*arguments) : run_service(*arguments);
    } catch (const std::exception& failure) {
        return report_exception(failure, arguments->json);
    }
}

}  // namespace
}  // namespace meshsmith::cli

int main(int count, char** words) {
    return meshsmith::cli::run_program([=] { return meshsmith::cli::run_server({words, words + count}); });
}
