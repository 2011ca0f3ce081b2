#pragma once

#include "net/http.hpp"

/// The name and options of a model, as an upload or a preview gives them.
namespace meshsmith::region {

/// A sentence, if a parameter is unknown, repeated or too long.
[[nodiscard]] std::optional<std::string> upload_query_fault(const net::Pairs& query);

/// `{type, name, description, options}`, as the grid takes them.
[[nodiscard]] Json upload_head(const net::Pairs& query);

}  // namespace meshsmith::region
