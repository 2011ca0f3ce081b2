#pragma once

#include <optional>
#include <span>
#include <string>

namespace meshsmith::preview {

/// Checks that files with these paths can all be written under one folder, with none landing outside it. If they
/// cannot, it gives the cause and a remedy.
[[nodiscard]] std::optional<std::string> paths_fault(std::span<const std::string> paths);

}  // namespace meshsmith::preview
