#pragma once

#include <expected>

#include "mesh/formats/llsd/value.hpp"
#include "os/http/message.hpp"

/// LLSD over HTTP, as a viewer speaks it.
namespace meshsmith::region {

/// The error is a sentence.
[[nodiscard]] std::expected<llsd::Value, std::string> llsd_in(const http::Request& request);

[[nodiscard]] http::Response llsd_response(llsd::Map members);

struct UploadRefusal {
    std::string identifier;
    std::string message;
    std::vector<std::string> details;
    std::optional<std::size_t> texture;  ///< Its index in `texture_list`, by which the viewer names its file.
};

/// It has status 200, since a viewer throws away the body of any other.
[[nodiscard]] http::Response refuse_upload(const UploadRefusal& refusal);

/// From a problem of the grid's or the region's. The gate's `refusals`, if it has any, are said to be of `subject`.
[[nodiscard]] UploadRefusal refusal_in(const http::Response& problem, std::string_view subject = "The file");

}  // namespace meshsmith::region
