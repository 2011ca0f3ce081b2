#pragma once

#include "os/http/message.hpp"

/// The syntax of HTTP/1.1 messages (RFC 9110 and 9112), which the client and the server share.
namespace meshsmith::http {

[[nodiscard]] bool same_ignoring_case(std::string_view a, std::string_view b);
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Whether the text can be a method or a header's name.
[[nodiscard]] bool is_token(std::string_view text);

/// The value with a space for each control character, which could otherwise end the header and start another.
[[nodiscard]] std::string safe_header_value(std::string_view value);

/// Whether the header says where a message ends, which only the code that sends it can know.
[[nodiscard]] bool is_framing_header(std::string_view name);

/// A status's reason phrase, such as "Not Found".
[[nodiscard]] std::string_view reason_of(int status);
[[nodiscard]] bool allows_body(int status);

/// The status line and the headers, with the blank line that ends them.
[[nodiscard]] std::string head_of(const Response& response, bool keep_alive);

}  // namespace meshsmith::http
