#pragma once

#include "meshsmith/finding.hpp"
#include "model/material.hpp"

/// Words for what a viewer's material cannot hold.
namespace meshsmith::surface {

[[nodiscard]] std::string_view name_of(Slot slot);

[[nodiscard]] Finding effect_ignored(const Material& material, const std::string& extension);
[[nodiscard]] Finding too_bright(const Material& material);

}  // namespace meshsmith::surface
