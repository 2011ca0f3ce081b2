#include <csignal>
#include <cstdio>
#include <exception>

#include "cli/commands.hpp"
#include "cli/print.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "preview/job.hpp"
#include "worker/job.hpp"

namespace meshsmith::cli {
namespace {

Status run_words(int count, const char* const* words) {
    if (count == 2 && words[1] == worker::child_command) worker::run_as_child();
    if (count == 2 && words[1] == preview::child_command) return run_preview_child();
    const auto arguments = parse_arguments(count, words);
    if (!arguments) return arguments.error();
    Status status = Status::failed;
    try {
        with_threads(arguments->jobs, [&] { status = run(*arguments); });
    } catch (const std::exception& failure) {
        print_error(concat("The program or the machine failed: ", failure.what()), arguments->json);
    }
    if (!std::ferror(stdout)) return status;
    print_error("Cannot write to standard output.", false);
    return Status::failed;
}

}  // namespace
}  // namespace meshsmith::cli

int main(int count, char** words) try {
    // As signals these would end the process halfway through a folder; as errors they are cleaned up after.
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    return static_cast<int>(meshsmith::cli::run_words(count, words));
} catch (...) {
    std::fputs("meshsmith: The program or the machine failed.\n", stderr);
    return static_cast<int>(meshsmith::cli::Status::failed);
}
