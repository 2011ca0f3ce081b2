#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "os/http/client.hpp"
#include "server/http/server.hpp"

namespace meshsmith::testing::crossings {

enum class When { before, after };

/// Calls to hold, before or after they reach the grid.
struct Catch {
    When when{};
    std::string path;   ///< A part of it.
    std::string reply;  ///< A part of it, if it is after.
};

/// A proxy between one region and the grid, which can stop a crossing at any step.
class Relay {
public:
    struct Hold {
        Catch calls;
        bool is_catching = true;
        bool is_released = false;
        std::string page;
        int held = 0;  ///< Until each has been to the grid.
    };

    explicit Relay(std::string grid_url);
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;
    ~Relay();

    [[nodiscard]] std::string url() const { return server_.url(); }

    Hold& hold(Catch calls);
    void await(const Hold& hold);
    /// Later calls pass, and those that it has stay held.
    void stop_catching(Hold& hold);
    /// Its calls go on, even if their region has died. It returns once the grid has had them.
    /// With a `page`, calls that were held after the grid get that as their answer.
    void release(Hold& hold, std::string page = "");

    [[nodiscard]] std::string last_offer();

private:
    http::Response pass_on(const http::Request& request);
    /// The hold that it waited for, if any.
    Hold* wait_if_caught(When when, std::string_view path, std::string_view reply);
    void let_go(Hold* hold);

    std::string grid_url_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::list<Hold> holds_;
    std::string last_offer_;
    http::Client client_;
    http::Metrics metrics_;
    http::Server server_;  // Last, so that it stops first.
};

}  // namespace meshsmith::testing::crossings
