#pragma once

#include "server/region/context.hpp"

namespace meshsmith::region {

enum class Content {
    fixed,     ///< The path's bytes never change, so they are served for a second without asking.
    changing,  ///< The grid is asked every time.
};

/// An answer, or the problem to give the client.
using Fetched = std::expected<Answer, http::Response>;

/// What the scene holds at a path, or else the grid has there for an admitted request's user.
/// The cache stands in while the grid cannot say.
[[nodiscard]] Fetched fetch(Context& context, const std::string& path, Content content, const http::Request& request);

/// Of fixed content, what `fetch` would give from memory alone. It never waits.
[[nodiscard]] std::optional<Answer> fetch_at_once(Context& context, const std::string& path,
                                                  const http::Request& request);

/// As `fetch`, but it waits a few seconds for what a worker is about to finish.
[[nodiscard]] Fetched fetch_patiently(Context& context, const std::string& path, const http::Request& request);

}  // namespace meshsmith::region
