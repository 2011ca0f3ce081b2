#pragma once

#include <optional>

#include "mesh/baking/batch.hpp"

namespace meshsmith::baking {

/// Projects a batch's vertex colours along an axis, if they do not change along it, as on terrain or where colour goes
/// by height. That makes no seams, and any simpler surface keeps the colours. The material must have no maps.
[[nodiscard]] std::optional<BakedLook> as_projection(const Batch& batch, const Material& material,
                                                     std::uint32_t longest_side);

}  // namespace meshsmith::baking
