#pragma once

#include <string>
#include <string_view>

namespace meshsmith {

/// A sentence that says where text stops being JSON, by line and column, and what to look for there.
[[nodiscard]] std::string describe_json_error(std::string_view text);

}  // namespace meshsmith
