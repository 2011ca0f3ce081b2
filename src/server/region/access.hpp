#pragma once

#include "server/region/context.hpp"

/// Who a request is from. Each `admit` gives a refusal, or sets the request's `caller` and ticket.
namespace meshsmith::region {

using Refusal = std::optional<http::Response>;

[[nodiscard]] Refusal admit_bearer(Context& context, http::Request& request);

/// For routes under `/caps/{capability}`.
[[nodiscard]] Refusal admit_capability(Context& context, http::Request& request);

/// The same without ever waiting. False unless the capability was admitted lately, and still holds.
[[nodiscard]] bool admit_known_capability(Context& context, http::Request& request);

/// Of a request that was admitted.
[[nodiscard]] std::string_view ticket_of(const http::Request& request);

/// A new seed capability for an admitted request's ticket.
[[nodiscard]] std::string new_seed_url(const Context& context, const http::Request& request);

/// The seed capability that a request came under.
[[nodiscard]] std::string seed_url_of(const Context& context, const http::Request& request);

[[nodiscard]] http::Response unknown_capability();

/// 429, unless the caller has a token left.
[[nodiscard]] Refusal spend_token(Context& context, RateLimit& limit, const http::Request& request);

/// Its Content-Length, or 0.
[[nodiscard]] std::uint64_t declared_bytes(const http::Request& request);

/// Nothing if the text can be an item's name or description, and otherwise a sentence that says why not.
[[nodiscard]] std::optional<std::string> label_fault(std::string_view what, std::string_view text);

/// The same for text of any length.
[[nodiscard]] std::optional<std::string> encoding_fault(std::string_view what, std::string_view text);

}  // namespace meshsmith::region
