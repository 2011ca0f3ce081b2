#pragma once

#include "server/http/server.hpp"

/// The errors that the server answers by itself, without calling a route's handler.
namespace meshsmith::http {

[[nodiscard]] Response malformed(std::string_view because);
[[nodiscard]] Response no_such_route();
[[nodiscard]] Response wrong_method(const std::string& allowed);
[[nodiscard]] Response header_too_large(const ServerLimits& limits);
[[nodiscard]] Response header_too_slow(const ServerLimits& limits);
[[nodiscard]] Response body_too_large(std::uint64_t max_body);
[[nodiscard]] Response body_too_slow(const ServerLimits& limits);
[[nodiscard]] Response too_many_connections(const ServerLimits& limits);
[[nodiscard]] Response too_many_uploads(const ServerLimits& limits);
[[nodiscard]] Response server_stopping();
[[nodiscard]] Response internal_error();

}  // namespace meshsmith::http
