#include "cli/server/config_file.hpp"

#include <algorithm>

#include <toml++/toml.h>

#include "base/bytes.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

namespace meshsmith::cli {

std::expected<std::vector<std::pair<std::string, std::string>>, std::string> read_config_file(
    const std::string& file, const std::vector<std::string>& switches) try {
    constexpr std::uint64_t largest = 1 << 20;
    const auto content = os::read_file(file, largest);
    if (!content) return std::unexpected(content.error().message);
    if (content->size > largest) return std::unexpected(concat(file, " is too large to be a file of settings."));

    std::vector<std::pair<std::string, std::string>> entries;
    for (const auto& [key, value] : toml::parse(text_of(content->bytes))) {
        std::string name(key.str());
        std::ranges::replace(name, '_', '-');
        if (std::ranges::contains(switches, name)) {
            if (!value.is_boolean())
                return std::unexpected(concat("In ", file, ", ", in_quotes(name), " must be true or false."));
            entries.emplace_back(name, *value.value<bool>() ? "true" : "false");
            continue;
        }
        if (!value.is_string() && !value.is_number())
            return std::unexpected(concat("In ", file, ", ", in_quotes(name),
                                          " must be text or a number. Settings stand at the top, in no table."));
        entries.emplace_back(name, value.is_string()    ? *value.value<std::string>()
                                   : value.is_integer() ? std::to_string(*value.value<std::int64_t>())
                                                        : Json(*value.value<double>()).compact());
    }
    return entries;
} catch (const toml::parse_error& error) {
    return std::unexpected(
        concat(file, " is not TOML, at line ", error.source().begin.line, ". ", error.description(), "."));
}

}  // namespace meshsmith::cli
