#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace meshsmith::http {

/// Whether the text starts with http:// or https://, in any letter case. The rest may still be malformed.
[[nodiscard]] bool is_http_url(std::string_view text);

struct Url {
    std::string origin;  ///< "SCHEME://HOST", followed by the port if the URL gives one.
    std::string host;
    std::string path;  ///< Still percent-encoded, and with any `..` left in place.
};

/// Nothing unless the text is a well-formed http or https URL.
[[nodiscard]] std::optional<Url> parse_url(const std::string& text);

/// Percent-encodes all but unreserved characters.
[[nodiscard]] std::string url_encoded(std::string_view text);

/// Nothing if a `%` is not followed by two hexadecimal digits.
[[nodiscard]] std::optional<std::string> url_decoded(std::string_view text);

}  // namespace meshsmith::http
