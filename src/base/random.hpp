#pragma once

#include <string>

#include "meshsmith/bytes.hpp"

namespace meshsmith {

/// Cryptographically secure random bytes, fit for keys and secrets.
[[nodiscard]] Bytes random_bytes(std::size_t count);

/// A version 4 UUID.
[[nodiscard]] std::string random_id();

}  // namespace meshsmith
