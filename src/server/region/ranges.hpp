#pragma once

#include "server/region/cache.hpp"

namespace meshsmith::region {

/// 200, 206, 304 or 416, as the request's Range and conditions have it (RFC 9110). A range is cut at the
/// body's end and nowhere else. Several ranges, or a malformed one, get the whole body.
[[nodiscard]] http::Response respond_with(const Answer& answer, const http::Request& request);

}  // namespace meshsmith::region
