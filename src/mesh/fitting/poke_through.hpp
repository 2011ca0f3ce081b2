#pragma once

#include "mesh/fitting/shell.hpp"
#include "mesh/rig/report.hpp"

namespace meshsmith::fitting {

/// Poses a body and its garment, which share `skin`, and finds where skin that the garment covers comes through it.
/// It fills in the report's `covered` and `poses`.
void find_poke_through(const Shell& body, const Shell& garment, const Skin& skin, rig::FitReport& report);

}  // namespace meshsmith::fitting
