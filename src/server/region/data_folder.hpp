#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "meshsmith/bytes.hpp"

/// The two files that a region keeps. An error names the path, the cause and a remedy.
namespace meshsmith::region {

/// Makes the folder and the key on first use.
[[nodiscard]] std::expected<Bytes, std::string> load_sealing_key(const std::string& folder);

/// The grid's last answer to `/region/settings`.
[[nodiscard]] std::optional<std::string> load_terms(const std::string& folder);
[[nodiscard]] std::expected<void, std::string> save_terms(const std::string& folder, std::string_view text);

}  // namespace meshsmith::region
