#pragma once

#include <string_view>

/// The previewer, whose source is in web/.
namespace meshsmith::preview {

/// One HTML page that loads nothing. As it is, it asks the region that serves it for what to show.
[[nodiscard]] std::string_view page();

}  // namespace meshsmith::preview
