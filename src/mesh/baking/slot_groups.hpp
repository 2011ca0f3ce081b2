#pragma once

#include "mesh/model/material.hpp"
#include "mesh/model/surface.hpp"

namespace meshsmith::baking {

/// Slots whose maps go into one of a viewer's textures, and so must lie alike. The one that matters most is first.
using SlotGroup = std::vector<Slot>;

/// The groups of the slots that have maps. If the material `is_tinted` by vertex colours, its colour counts as one.
[[nodiscard]] std::vector<SlotGroup> slot_groups_of(const Material& material, bool is_tinted);

/// The slots whose maps a viewer cannot draw as they lie: on a second UV set, or unlike the first of their group.
/// The surfaces must have UVs.
[[nodiscard]] std::vector<Slot> stray_slots_of(const Material& material, const SurfaceRefs& surfaces);

}  // namespace meshsmith::baking
