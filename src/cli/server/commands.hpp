#pragma once

#include "cli/server/service_arguments.hpp"

namespace meshsmith::cli {

/// Runs `ticket`, or one of the tasks of `admin`.
[[nodiscard]] Status run_admin(const ServiceArguments& arguments);

/// Runs `serve`, `grid`, `region` or `worker` until SIGTERM or SIGINT.
[[nodiscard]] Status run_service(const ServiceArguments& arguments);

}  // namespace meshsmith::cli
