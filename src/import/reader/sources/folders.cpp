#include "import/reader/sources/folders.hpp"

#include <algorithm>
#include <deque>

namespace meshsmith::import {
namespace {

namespace fs = std::filesystem;

/// A model may lie in a home folder, with a whole disk below it.
constexpr std::size_t most_entries = 50'000;
constexpr int deepest_folder = 8;

}  // namespace

bool is_under(const fs::path& path, const fs::path& folder) {
    return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::vector<fs::directory_entry> sorted_entries(const fs::path& folder) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator at(folder, error);
         !error && at != fs::directory_iterator() && entries.size() < most_entries; at.increment(error))
        entries.push_back(*at);
    std::ranges::sort(entries);
    return entries;
}

std::vector<fs::path> files_under(const fs::path& top) {
    std::vector<fs::path> files;
    std::deque<std::pair<fs::path, int>> waiting{{top, 0}};
    for (std::size_t seen = 0; !waiting.empty() && seen < most_entries; waiting.pop_front()) {
        const auto [folder, depth] = waiting.front();
        for (const fs::directory_entry& entry : sorted_entries(folder)) {
            ++seen;
            std::error_code error;
            if (entry.is_symlink(error) || !entry.is_directory(error)) {
                files.push_back(entry.path());
            } else if (depth < deepest_folder && !entry.path().filename().string().starts_with('.')) {
                waiting.emplace_back(entry.path(), depth + 1);
            }
        }
    }
    return files;
}

}  // namespace meshsmith::import
