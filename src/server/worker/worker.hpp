#pragma once

#include <expected>
#include <memory>

#include "os/child.hpp"
#include "server/worker/job.hpp"

namespace meshsmith::worker {

struct Settings {
    std::string grid_url;
    std::string credential;
    unsigned slots = 2;  ///< Jobs at once. Each may use every core.
    std::string listen;  ///< For /healthz and /metrics. Empty serves neither.
    os::ChildLimits limits;

    /// This names the running program even after an upgrade has replaced its file, so both have one generator.
    std::vector<std::string> child{"/proc/self/exe", std::string(child_command)};
};

/// Leases jobs and converts them, from `start` until it is destroyed, when it gives back those in progress.
class Worker {
public:
    /// It waits for a grid that is away, but one that refuses its credential is an error.
    [[nodiscard]] static std::expected<Worker, std::string> start(const Settings& settings);
    Worker(Worker&&) noexcept;
    Worker& operator=(Worker&&) noexcept;
    ~Worker();

    /// Empty if it does not listen.
    [[nodiscard]] std::string url() const;

private:
    struct State;
    explicit Worker(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace meshsmith::worker
