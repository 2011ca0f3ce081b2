#pragma once

#include "os/http/message.hpp"

namespace meshsmith::protocol {

/// The answer for what is still to be made. `is_busy` says that it is being made, and so is worth waiting for.
[[nodiscard]] inline http::Response not_yet(std::string_view detail, bool is_busy) {
    http::Response response = http::problem(503, "not_yet", detail, {{"busy", is_busy}});
    response.headers.emplace_back("Retry-After", "1");
    return response;
}

}  // namespace meshsmith::protocol
