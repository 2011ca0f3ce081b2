#include "server/grid/service.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <utility>

#include <sys/wait.h>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "server/grid/site.hpp"

namespace meshsmith::testing {

Words operator+(Words words, const Words& more) {
    words.append_range(more);
    return words;
}

std::string printed_by(const Words& words) {
    const Exit exit = run_meshsmith(words);
    if (exit.status != 0) throw std::runtime_error(exit.out + exit.err);
    return exit.out.substr(0, exit.out.size() - 1);
}

Service::Service(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), program_path());
    process_ = start_program(std::move(arguments), output_);
    std::string line;
    wait_until("the service is ready", [&] {
        if (waitpid(process_, nullptr, WNOHANG) != 0) throw std::runtime_error("the service ended: " + log());
        line = printed();
        return line.ends_with('\n');
    });
    constexpr std::string_view ready = "listening on ";
    if (line.starts_with(ready)) url_ = line.substr(ready.size(), line.find('\n') - ready.size());
}

Service::~Service() {
    if (process_ == 0) return;
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
}

std::string Service::printed() const {
    return std::string(text_of(read_bytes(output_.path("out"))));
}

std::string Service::log() const {
    return std::string(text_of(read_bytes(output_.path("err"))));
}

bool Service::has_child() const {
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        std::string status;
        std::getline(std::ifstream(entry.path() / "stat"), status);
        // After the name come a letter for the state, and the parent's id.
        const std::size_t name_end = status.rfind(") ");
        if (name_end != std::string::npos && status.substr(name_end + 3).starts_with(concat(" ", process_, " ")))
            return true;
    }
    return false;
}

int Service::end(int signal) {
    // A signal to process 0 would reach the whole group, with the test runner in it.
    if (process_ == 0) throw std::logic_error("the service was ended twice");
    int status = 0;
    kill(process_, signal);
    waitpid(std::exchange(process_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace meshsmith::testing
