#pragma once

#include <filesystem>
#include <optional>

#include "meshsmith/bytes.hpp"
#include "meshsmith/finding.hpp"

/// Formats that creators download and that meshsmith does not read. Each is refused by name, with a way out of it.
namespace meshsmith::import {

/// The formats that are read, for messages and help.
inline constexpr std::string_view readable_formats = "GLB, glTF, VRM, FBX, OBJ, DAE, STL, PLY, OAR or IAR";

/// The refusal of a file whose first bytes, or else whose name's ending, show such a format. Either may be empty.
/// `subject` starts the message.
[[nodiscard]] std::optional<Finding> refusal_of_unread_format(ByteView start, const std::filesystem::path& name,
                                                              std::string_view subject = "The file");

/// The same, or a general refusal, for a file that `identify` does not know.
[[nodiscard]] Finding refusal_of_unknown_file(ByteView start, const std::filesystem::path& name);

}  // namespace meshsmith::import
