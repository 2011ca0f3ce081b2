#pragma once

#include "os/http/message.hpp"

/// The name and options of a model, as an upload or a preview gives them.
namespace meshsmith::region {

/// A sentence, if a parameter is unknown, repeated or too long.
[[nodiscard]] std::optional<std::string> upload_query_fault(const http::Pairs& query);

/// `{type, name, description, options}`, as the grid takes them.
[[nodiscard]] Json upload_head(const http::Pairs& query);

}  // namespace meshsmith::region
