#pragma once

#include "os/http/message.hpp"
#include "server/storage/bucket_location.hpp"

namespace meshsmith::storage {

struct UnsignedCall {
    std::string_view method;
    std::string_view host;
    std::string_view path;
    std::string_view query;  ///< Encoded, in the order of its names.
    std::string_view body_sha256;
};

/// The headers of AWS Signature Version 4. They cover the body, so a server refuses one that was changed on its way.
[[nodiscard]] http::Pairs signature_headers(const UnsignedCall& call, const BucketLocation& location,
                                            std::chrono::system_clock::time_point now);

}  // namespace meshsmith::storage
