#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "meshsmith/bytes.hpp"

namespace meshsmith::region {

inline constexpr std::size_t sealing_key_bytes = 32;

/// Hides text in a piece of a URL that only the key's holder can read or make, and only for the same `purpose`.
[[nodiscard]] std::string seal(ByteView key, std::string_view purpose, std::string_view text);
[[nodiscard]] std::optional<std::string> unseal(ByteView key, std::string_view purpose, std::string_view sealed);

}  // namespace meshsmith::region
