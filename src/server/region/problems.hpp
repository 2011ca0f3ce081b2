#pragma once

#include "meshsmith/finding.hpp"
#include "server/region/grid_client/messages.hpp"

namespace meshsmith::scene {
struct Error;
}

/// The one place where the errors of the grid client, the scene and the gate get their statuses and codes.
namespace meshsmith::region {

/// The grid's refusal as it is, or a 503 if the grid cannot be used.
[[nodiscard]] Problem problem_of(const GridError& error);
[[nodiscard]] Problem problem_of(const scene::Error& error);
/// The verdict must have a refusal.
[[nodiscard]] Problem problem_of(const Verdict& verdict, int status = 422, std::string code = "refused");

[[nodiscard]] Problem invalid_request(std::string detail);

[[nodiscard]] http::Response response_of(const Problem& problem);

[[nodiscard]] http::Response error_response(const auto& error) {
    return response_of(problem_of(error));
}

}  // namespace meshsmith::region
