#pragma once

#include "server/region/context.hpp"

/// The routes keep a reference to their context.
namespace meshsmith::region {

using Routes = std::vector<http::Route>;

[[nodiscard]] http::Route page_route();
[[nodiscard]] Routes public_routes(Context& context);
[[nodiscard]] Routes session_routes(Context& context);
[[nodiscard]] Routes preview_routes(Context& context);
[[nodiscard]] Routes object_routes(Context& context);
[[nodiscard]] Routes attachment_routes(Context& context);
[[nodiscard]] Routes viewer_routes(Context& context);
[[nodiscard]] Routes viewer_upload_routes(Context& context);

[[nodiscard]] Routes all_routes(Context& context);

/// OpenAPI 3.1, but for its `servers`.
[[nodiscard]] std::string_view openapi_description();

}  // namespace meshsmith::region
