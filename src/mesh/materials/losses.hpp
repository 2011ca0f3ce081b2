#pragma once

#include "mesh/model/material.hpp"
#include "meshsmith/finding.hpp"

/// Words for what a viewer's material cannot hold.
namespace meshsmith::materials {

[[nodiscard]] std::string_view name_of(Slot slot);

[[nodiscard]] Finding effect_ignored(const Material& material, const std::string& extension);
[[nodiscard]] Finding too_bright(const Material& material);

}  // namespace meshsmith::materials
