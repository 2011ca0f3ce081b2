#pragma once

#include "server/region/context.hpp"

/// Gets a resource by its path on the grid: from the scene's assets, from the cache, or from the grid.
namespace meshsmith::region {

enum class Content {
    fixed,     ///< The path's bytes never change, so they are served for a second without asking the grid.
    changing,  ///< The grid is asked every time.
};

/// Gives only what the caller may read. The cache stands in while the grid cannot answer.
[[nodiscard]] GridResult<Resource> fetch(Context& context, const std::string& path, Content content,
                                         const Caller& caller);

/// Gives fixed content if `fetch` would find it in memory. It never waits.
[[nodiscard]] std::optional<Resource> fetch_at_once(Context& context, const std::string& path, const std::string& user);

/// As `fetch`, but it waits a few seconds for what a worker is about to finish.
[[nodiscard]] GridResult<Resource> fetch_patiently(Context& context, const std::string& path, const Caller& caller);

}  // namespace meshsmith::region
