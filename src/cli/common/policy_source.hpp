#pragma once

#include <functional>

#include "meshsmith/policy.hpp"
#include "os/files.hpp"

namespace meshsmith::cli {

/// From a file, or a region's address or its `/capabilities`. With neither, it is the default.
[[nodiscard]] os::FileResult<Policy> load_policy(const std::string& source);

/// Gives the policy that a file holds at the time. While the file is unusable, the last good one stands.
[[nodiscard]] os::FileResult<std::function<Policy()>> follow_policy(const std::string& file);

}  // namespace meshsmith::cli
