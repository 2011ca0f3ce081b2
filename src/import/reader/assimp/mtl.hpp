#pragma once

#include "import/reader/sources/side_files.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::import {

/// An OBJ's material library, as text that assimp reads rightly. A fault in it must not refuse the model.
[[nodiscard]] std::string tidy_library(const SideFile& file, Findings& warnings);

/// The names that tidy libraries define. They point into the text.
[[nodiscard]] std::vector<std::string_view> materials_in(const std::vector<std::string>& libraries);

}  // namespace meshsmith::import
