#pragma once

#include "base/json_view.hpp"
#include "meshsmith/policy.hpp"

namespace meshsmith {

/// `to_json` and `parse_policy`, for a policy that is part of a larger document.
[[nodiscard]] Json json_of(const Policy& policy);
[[nodiscard]] Result<Policy> read_policy(JsonView json);

}  // namespace meshsmith
