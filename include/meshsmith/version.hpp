#pragma once

#include <string_view>

namespace meshsmith {

/// The tag that marks what this release derives, such as "meshsmith/0.1.0".
[[nodiscard]] std::string_view generator();

}  // namespace meshsmith
