#pragma once

#include "server/region/viewer_messages.hpp"
#include "server/region/viewer_model.hpp"

namespace meshsmith::region {

/// Passes each mesh through the gate, and gives the `data` of the fee step's reply: no price, and the land impact.
[[nodiscard]] std::expected<llsd::Map, UploadRefusal> quote_fee(const ViewerModel& model, const Policy& policy,
                                                                const std::function<bool()>& is_abandoned);

}  // namespace meshsmith::region
