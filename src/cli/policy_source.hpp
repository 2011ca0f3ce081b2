#pragma once

#include <functional>

#include "meshsmith/policy.hpp"
#include "store/files.hpp"

namespace meshsmith::cli {

/// From a file, or a region's address or its `/capabilities`. With neither, it is the default.
[[nodiscard]] store::FileResult<Policy> load_policy(const std::string& source);

/// Gives the policy that a file holds at the time. While the file is unusable, the last good one stands.
[[nodiscard]] store::FileResult<std::function<Policy()>> follow_policy(const std::string& file);

}  // namespace meshsmith::cli
