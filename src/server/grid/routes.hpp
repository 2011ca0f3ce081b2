#pragma once

#include <semaphore>

#include "server/grid/grid.hpp"

namespace meshsmith::grid {

/// What the routes share.
struct Context {
    Vault& vault;
    Settings settings;
    std::string checking_key;
    http::Metrics metrics;
    std::counting_semaphore<> gates{2};  ///< The gate can take a second and hundreds of megabytes, so few run at once.
    std::counting_semaphore<> news_seats{128};  ///< Regions that wait for news must leave threads for other requests.
};

inline constexpr std::uint64_t small_body = 1 << 20;

/// These come without their check of the credential, which sets the request's `caller` to its holder's name.
[[nodiscard]] std::vector<http::Route> region_routes(Context& context);
[[nodiscard]] std::vector<http::Route> scene_routes(Context& context);
[[nodiscard]] std::vector<http::Route> worker_routes(Context& context);

/// From the ticket alone, which must be for the region that presents it. The error is the answer to give.
[[nodiscard]] std::expected<std::string, http::Response> user_in(const Context& context, const http::Request& request);

/// A parameter as an id, in lower case. What is not a UUID becomes the null id, which nothing has.
[[nodiscard]] std::string id_in(const http::Request& request, std::string_view parameter);

}  // namespace meshsmith::grid
