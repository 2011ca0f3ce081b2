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

    /// The command that converts a job. The default names the running program even after an upgrade has replaced its
    /// file, so that a worker and its children are of one release.
    std::vector<std::string> child{"/proc/self/exe", std::string(child_command)};
};

/// Leases jobs and converts them, from `start` until it is destroyed, when it gives back those in progress.
class Worker {
public:
    /// A grid that refuses the credential is an error. One that does not answer is waited for.
    [[nodiscard]] static std::expected<Worker, std::string> start(const Settings& settings);
    Worker(Worker&&) noexcept;
    Worker& operator=(Worker&&) noexcept;
    ~Worker();

    /// Empty if the worker serves no /healthz and /metrics.
    [[nodiscard]] std::string url() const;

private:
    struct State;
    explicit Worker(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace meshsmith::worker
