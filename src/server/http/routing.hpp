#pragma once

#include "server/http/server.hpp"

namespace meshsmith::http {

/// Fills the request's path, query, parameters and `max_body` from its target, or refuses it. Of several routes
/// that match, the first with the fewest `{names}` wins.
[[nodiscard]] std::expected<const Route*, Response> find_route(const std::vector<Route>& routes,
                                                               std::string_view target, Request& request);

}  // namespace meshsmith::http
