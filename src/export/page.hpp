#pragma once

#include <string_view>

/// The previewer, whose source is in web/.
namespace meshsmith::preview {

/// The previewer as one self-contained HTML page. Unless a report is put inside it, it asks the region that serves it
/// for what to show.
[[nodiscard]] std::string_view page();

}  // namespace meshsmith::preview
