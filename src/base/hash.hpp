#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "meshsmith/bytes.hpp"

namespace meshsmith {

/// Two lower-case hexadecimal digits for each byte.
[[nodiscard]] std::string hexadecimal(ByteView bytes);

/// These give a SHA-256 in lower-case hexadecimal, of one run of bytes or of several joined together.
[[nodiscard]] std::string sha256(ByteView bytes);
[[nodiscard]] std::string sha256_of_joined(std::initializer_list<ByteView> pieces);

/// The id of a rendition: a version 8 UUID from the SHA-256 of its kind, a zero byte and its bytes.
/// Viewers cache by id forever, so different bytes must never share one.
[[nodiscard]] std::string derived_id(std::string_view kind, ByteView bytes);

/// Sixteen bytes as the text of a UUID, in lower case and with its hyphens.
[[nodiscard]] std::string uuid_text(ByteView bits);

/// A UUID made of the first 16 bytes of `bits`, with the version and variant marks of RFC 9562.
[[nodiscard]] std::string uuid_of(ByteView bits, int version);

inline constexpr std::string_view null_id = "00000000-0000-0000-0000-000000000000";

/// Whether the text is a UUID in lower case, with its hyphens.
[[nodiscard]] bool is_uuid(std::string_view text);

}  // namespace meshsmith
