#pragma once

#include "server/region/context.hpp"
#include "server/region/problems.hpp"

/// Finds out who a request is from. Each `admit` function gives a refusal, or sets the request's caller and ticket.
namespace meshsmith::region {

using Refusal = std::optional<http::Response>;

[[nodiscard]] Refusal admit_bearer(Context& context, http::Request& request);

/// For routes under `/caps/{capability}`.
[[nodiscard]] Refusal admit_capability(Context& context, http::Request& request);

/// The same without ever waiting. False unless the capability was admitted lately, and still holds.
[[nodiscard]] bool admit_known_capability(Context& context, http::Request& request);

/// The user of a request that was admitted.
[[nodiscard]] Caller caller_of(const http::Request& request);

/// Makes a new seed capability for an admitted request's ticket.
[[nodiscard]] std::string new_seed_url(const Context& context, const http::Request& request);

/// The seed capability that a request came under.
[[nodiscard]] std::string seed_url_of(const Context& context, const http::Request& request);

[[nodiscard]] http::Response unknown_capability();

/// Counts an upload against the caller's rate, or gives a 429 if they have used it up.
[[nodiscard]] std::optional<Problem> count_upload(Context& context, RateLimit& limit, const http::Request& request);

/// The request's Content-Length, or 0.
[[nodiscard]] std::uint64_t declared_bytes(const http::Request& request);

/// What the `{id}` of the request's route matched, in lower case. If that is no UUID, it is the id that nothing has.
[[nodiscard]] std::string uuid_in(const http::Request& request);

}  // namespace meshsmith::region
