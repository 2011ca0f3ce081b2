#pragma once

#include "os/http/message.hpp"
#include "server/region/preview/job.hpp"

/// What a creator drops on the page: a model, its side files, and the options to convert it with.
namespace meshsmith::region {

struct DropLimits {
    std::uint64_t bytes = 0;  ///< Of all its files.
    std::size_t files = 0;
};

[[nodiscard]] DropLimits drop_limits(const Policy& policy, bool web_import);

[[nodiscard]] http::Response drop_too_large(const DropLimits& limits);

/// The job, whose files point into the body, or the problem to answer with.
[[nodiscard]] std::expected<preview::Job, http::Response> read_drop(ByteView body, const Policy& policy,
                                                                    bool web_import);

}  // namespace meshsmith::region
