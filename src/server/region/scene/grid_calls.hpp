#pragma once

#include <stop_token>

#include "base/json_view.hpp"
#include "os/http/client.hpp"

namespace meshsmith::scene {

/// An answer of the grid's. Its status is 0 if the grid is away or failing, or refuses the region's credential.
struct Reply {
    int status = 0;
    http::Body body;
    JsonDocument json;

    [[nodiscard]] std::string text(std::string_view key) const {
        return std::string(json.root[key].text().value_or(""));
    }
};

struct GridRequest {
    std::string method = "POST";
    std::string path;  ///< After `/region/scene/`.
    std::optional<Json> body;
    std::string ticket;
    std::chrono::milliseconds silence{10'000};
};

/// The scene's calls to the grid, most of which are on no user's behalf. Any threads may share it.
class GridCalls {
public:
    GridCalls(std::string url, std::string credential) : url_(std::move(url)), credential_(std::move(credential)) {}

    [[nodiscard]] Reply send(const GridRequest& request);

    /// Ends the calls in progress, and any later one at once.
    void hang_up() { hung_up_.request_stop(); }

private:
    std::string url_;
    std::string credential_;
    http::Client client_;
    std::stop_source hung_up_;
};

}  // namespace meshsmith::scene
