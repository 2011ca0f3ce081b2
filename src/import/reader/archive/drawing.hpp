#pragma once

#include "import/reader/archive/layout.hpp"
#include "import/reader/archive/looks.hpp"

namespace meshsmith::archive {

/// The objects as one GLB, where their poses put them. A prim whose mesh or sculpt map cannot be had is left out with
/// a warning. A refusal is of a whole that is empty or over the policy's limits.
/// `origin` is where the poses count from in a region.
[[nodiscard]] Result<Bytes> draw(std::span<const ChosenObject> objects, const std::optional<DVec3>& origin,
                                 LookReader& looks, const FindAsset& find, const Policy& policy, Losses& losses,
                                 Findings& warnings);

}  // namespace meshsmith::archive
