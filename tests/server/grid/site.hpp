#pragma once

#include <atomic>

#include "os/http/client.hpp"
#include "server/grid/grid.hpp"
#include "server/worker/worker.hpp"
#include "support/programs.hpp"

namespace meshsmith::testing {

/// A PostgreSQL server of the test's own, from the environment, on a socket in a temporary folder.
class Postgres {
public:
    Postgres();
    Postgres(const Postgres&) = delete;
    Postgres& operator=(const Postgres&) = delete;
    ~Postgres();

    [[nodiscard]] std::string url() const;
    void restart() const;

private:
    void run(const std::string& program, const std::vector<std::string>& arguments) const;

    Scratch folder_;
};

enum class Backend { sqlite, postgres };

/// A real grid in this process, on loopback, with a clock that the test can move on and a worker if it wants one.
class Site {
public:
    static constexpr std::string_view region_name = "north";

    /// `settings.listen` is ignored. A bucket needs PostgreSQL.
    explicit Site(Backend backend = Backend::sqlite, grid::Settings settings = {}, storage::BucketLocation bucket = {});

    [[nodiscard]] const std::string& grid_url() const { return url_; }
    [[nodiscard]] const std::string& credential(std::string_view role) const {
        return credentials_.at(std::string(role));
    }
    [[nodiscard]] std::string ticket(std::string_view user, std::string_view region = region_name,
                                     protocol::Time lifetime = 3'600'000) const;

    [[nodiscard]] protocol::Clock clock() const;
    void pass(protocol::Time milliseconds) { skew_ += milliseconds; }

    /// Its children are the real program, unless the settings name another. The grid and the credential are filled in.
    void start_worker(worker::Settings settings = {});
    void stop_worker() { worker_.reset(); }
    /// Throws if the queue has not emptied in a few minutes.
    void wait_for_jobs();

    /// It comes back on the same port.
    void stop_grid() { grid_.reset(); }
    void start_grid();

    [[nodiscard]] grid::Store& store() { return *store_; }
    [[nodiscard]] grid::StoreLocation location() const;
    [[nodiscard]] const Postgres& postgres() const { return *postgres_; }

private:
    Scratch folder_;
    std::optional<Postgres> postgres_;
    storage::BucketLocation bucket_;
    std::atomic<protocol::Time> skew_ = 0;
    std::unique_ptr<grid::Store> store_;
    grid::Settings settings_;
    std::map<std::string, std::string> credentials_;
    std::string url_;
    std::optional<grid::Grid> grid_;
    std::optional<worker::Worker> worker_;
};

/// Asks again and again until it is so. Throws, with `what`, if it is not in a few minutes.
void wait_until(std::string_view what, const std::function<bool()>& is_so);

}  // namespace meshsmith::testing
