#pragma once

#include <string>
#include <vector>

namespace meshsmith::grid {

/// The migrations, in order. One that has been released is never changed: add another.
[[nodiscard]] const std::vector<std::string>& migrations();

}  // namespace meshsmith::grid
