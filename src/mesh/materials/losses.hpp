#pragma once

#include "mesh/model/material.hpp"
#include "meshsmith/finding.hpp"

/// What a viewer's material cannot hold.
namespace meshsmith::materials {

[[nodiscard]] std::string_view name_of(Slot slot);

/// Takes a map from a material, with any factor that would overstate its effect without the map.
void drop_map(Material& material, Slot slot);

[[nodiscard]] Finding effect_ignored(const Material& material, const std::string& extension);
[[nodiscard]] Finding too_bright(const Material& material);

}  // namespace meshsmith::materials
