#pragma once

#include "server/region/problems.hpp"

namespace meshsmith::region {

/// Answers 200, 206, 304 or 416, as the request's Range and conditions have it (RFC 9110). A range is cut at the
/// body's end and nowhere else. Several ranges, or a malformed one, get the whole body.
[[nodiscard]] http::Response respond_with(const Resource& resource, const http::Request& request);

/// The same for the result of a fetch, whose error is answered as a problem.
[[nodiscard]] inline http::Response respond_with(const GridResult<Resource>& fetched, const http::Request& request) {
    return fetched ? respond_with(*fetched, request) : error_response(fetched.error());
}

}  // namespace meshsmith::region
