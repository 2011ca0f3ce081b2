#include "server/region/preview/paths.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.hpp"

namespace meshsmith::preview {
namespace {

constexpr std::size_t longest_path = 1024;
constexpr std::size_t longest_step = 255;
constexpr std::ptrdiff_t deepest_folder = 16;

std::optional<std::string> fault_of(std::string_view path) {
    if (path.empty()) return "is empty. Name the file.";
    if (path.size() > longest_path) return concat("is over ", counted(longest_path, "byte"), " long. Shorten it.");
    if (std::ranges::any_of(path, [](unsigned char letter) { return letter < ' ' || letter == '\\'; }))
        return "has a backslash or a control character. Rename the file, and put / between folders.";
    if (std::ranges::count(path, '/') > deepest_folder)
        return concat("is more than ", deepest_folder, " folders deep. Move the file higher.");
    for (const auto letters : std::views::split(path, '/')) {
        const std::string_view step(letters);
        if (step.empty() || step == "." || step == "..")
            return R"(is absolute, or has a step that is empty, "." or "..". Give it from the top of the drop.)";
        if (step.size() > longest_step) return concat("has a name of over ", longest_step, " bytes. Shorten it.");
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::string> paths_fault(std::span<const std::string> paths) {
    std::set<std::string_view> files;
    for (const std::string& path : paths) {
        if (const auto fault = fault_of(path)) return concat("The path ", in_quotes(path), " ", *fault);
        if (!files.insert(path).second) return concat("Two files are called ", in_quotes(path), ". Leave one out.");
    }
    for (const std::string_view path : files)
        for (std::size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1))
            if (files.contains(path.substr(0, end)))
                return concat(in_quotes(path.substr(0, end)), " is both a file and a folder. Rename one.");
    return std::nullopt;
}

}  // namespace meshsmith::preview
