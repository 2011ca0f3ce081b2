#pragma once

#include <string_view>

/// The kinds of file that the grid serves: the types of uploads, and of renditions.
namespace meshsmith::grid {

[[nodiscard]] std::string_view media_type_of(std::string_view kind);
[[nodiscard]] bool is_for_viewers(std::string_view kind);

/// The kind of rendition that a modern client is given for a viewer's upload.
[[nodiscard]] std::string_view modern_kind_of(std::string_view type);

}  // namespace meshsmith::grid
