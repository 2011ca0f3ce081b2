#pragma once

#include <expected>

#include "mesh/formats/llsd/value.hpp"
#include "server/region/grid_client/messages.hpp"

/// LLSD over HTTP, as a viewer speaks it.
namespace meshsmith::region {

/// Parses a request's body. The error is a sentence for the user.
[[nodiscard]] std::expected<llsd::Value, std::string> llsd_in(const http::Request& request);

[[nodiscard]] http::Response llsd_response(llsd::Map members);

struct UploadRefusal {
    std::string identifier;
    std::string message;
    std::vector<std::string> details;
    std::optional<std::size_t> texture;  ///< A refused texture's index in `texture_list`.
};

/// The response has status 200, since a viewer throws away the body of any other.
[[nodiscard]] http::Response refuse_upload(const UploadRefusal& refusal);

/// Words a problem for a viewer. If the gate refused something, the message says that it was `subject`.
[[nodiscard]] UploadRefusal upload_refusal(const Problem& problem, std::string_view subject = "The file");

}  // namespace meshsmith::region
