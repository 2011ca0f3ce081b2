#pragma once

#include <expected>
#include <string>
#include <utility>
#include <vector>

namespace meshsmith::cli {

/// A TOML file's keys and their values as text, with dashes for underscores. The error says what is wrong with it.
/// `switches` names the settings that are true or false.
[[nodiscard]] std::expected<std::vector<std::pair<std::string, std::string>>, std::string> read_config_file(
    const std::string& file, const std::vector<std::string>& switches);

}  // namespace meshsmith::cli
