#include <algorithm>
#include <cstring>

#include <unistd.h>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/command/commands.hpp"
#include "cli/common/print.hpp"
#include "os/child.hpp"
#include "os/interruption.hpp"

namespace meshsmith::cli {
namespace {

/// Replaces this process with the server, which keeps its id, so signals and the exit status need no relaying.
Status become_server(CommandLine words) {
    const std::string server = os::program_beside_this_one("meshsmith-server");
    std::vector<const char*> arguments(std::from_range, words);
    arguments.front() = server.c_str();
    arguments.push_back(nullptr);
    execv(server.c_str(), const_cast<char* const*>(arguments.data()));
    print_error(concat("Cannot start ", server, ": ", std::strerror(errno),
                       ". meshsmith needs meshsmith-server beside it, so install both."),
                std::ranges::contains(words, std::string_view("--json")));
    return Status::failed;
}

Status run_command(CommandLine words) {
    if (words.size() > 1 && std::ranges::contains(service_commands, words[1], &ServiceCommand::name))
        return become_server(words);
    const auto arguments = parse_arguments(words);
    if (!arguments) return arguments.error();
    os::defer_interruptions();
    Status status = Status::failed;
    try {
        with_threads(arguments->jobs, [&] { status = run(*arguments); });
    } catch (const std::exception& failure) {
        return report_exception(failure, arguments->json);
    }
    return status;
}

}  // namespace
}  // namespace meshsmith::cli

int main(int count, char** words) {
    return meshsmith::cli::run_program([=] { return meshsmith::cli::run_command({words, words + count}); });
}
