#pragma once

#include <filesystem>
#include <vector>

/// Lists folders on disk.
namespace meshsmith::import {

/// Whether the path is the folder or lies below it, by their names alone.
[[nodiscard]] bool is_under(const std::filesystem::path& path, const std::filesystem::path& folder);

/// The regular files and the links in a folder and those below it, the shallowest first. Hidden folders and links to
/// folders are not entered, and the list stops at some tens of thousands.
[[nodiscard]] std::vector<std::filesystem::path> files_under(const std::filesystem::path& top);

/// What lies in one folder, in order.
[[nodiscard]] std::vector<std::filesystem::directory_entry> sorted_entries(const std::filesystem::path& folder);

}  // namespace meshsmith::import
