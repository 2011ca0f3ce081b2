#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "meshsmith/bytes.hpp"

namespace meshsmith::region {

/// Reads the region's key from its data folder, and makes the folder and the key on first use. The error names the
/// path, the cause and a remedy.
[[nodiscard]] std::expected<Bytes, std::string> load_token_key(const std::string& folder);

/// Hides text in a piece of a URL that only the key's holder can read or make, and only for the same `purpose`.
[[nodiscard]] std::string encrypt_token(ByteView key, std::string_view purpose, std::string_view text);
[[nodiscard]] std::optional<std::string> decrypt_token(ByteView key, std::string_view purpose, std::string_view token);

}  // namespace meshsmith::region
