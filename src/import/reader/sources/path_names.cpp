#include "import/reader/sources/path_names.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace meshsmith::import {
namespace {

std::string percent_decoded(std::string_view text) {
    std::string decoded;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                               std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16).ptr == &text[i + 2] + 1;
        decoded += is_escape ? static_cast<char>(byte) : text[i];
        if (is_escape) i += 2;
    }
    return decoded;
}

std::string_view trimmed(std::string_view text, std::string_view unwanted) {
    const std::size_t first = text.find_first_not_of(unwanted);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(unwanted) + 1 - first);
}

}  // namespace

std::string ascii_outline(std::string_view name, bool as_pairs) {
    std::string outline;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (static_cast<unsigned char>(name[at]) < 0x80) {
            outline += name[at];
            continue;
        }
        if (!outline.ends_with('\0')) outline += '\0';
        if (as_pairs && at + 1 < name.size() && static_cast<unsigned char>(name[at + 1]) >= '@') ++at;
    }
    return outline;
}

std::vector<std::string> folded_steps(std::string_view path) {
    std::vector<std::string> steps;
    while (!path.empty()) {
        const std::string_view step = path.substr(0, path.find('/'));
        if (!step.empty() && step != ".") steps.push_back(folded(step));
        path.remove_prefix(std::min(step.size() + 1, path.size()));
    }
    return steps;
}

std::vector<std::string> candidate_paths(std::string_view reference) {
    std::vector<std::string> readings;
    const auto add = [&](std::string path) {
        std::ranges::replace(path, '\\', '/');
        if (lower_case(path.substr(0, 5)) == "file:") path.erase(0, path.substr(5).starts_with("//") ? 7 : 5);
        if (path.size() > 2 && path[1] == ':' && path[2] != '/') path.insert(2, "/");
        if (!path.empty() && !path.contains('\0') && !std::ranges::contains(readings, path))
            readings.push_back(std::move(path));
    };
    for (const std::string_view text : {reference, trimmed(reference, " \t\r\n\"'")}) {
        add(std::string(text));
        add(percent_decoded(text));
    }
    return readings;
}

}  // namespace meshsmith::import
