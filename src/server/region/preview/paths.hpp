#pragma once

#include <optional>
#include <span>
#include <string>

namespace meshsmith::preview {

/// Nothing if files of these paths can all be written under one folder, and none lands outside it. Otherwise the cause
/// and a remedy.
[[nodiscard]] std::optional<std::string> paths_fault(std::span<const std::string> paths);

}  // namespace meshsmith::preview
