#pragma once

#include "mesh/lod/weld.hpp"

namespace meshsmith::lod {

/// Removes the vertices that move the surface, its outline, its textures or its bends by less than about
/// `negligible`. It judges each by its neighbours alone, in no particular order, which is many
/// times faster than a measured collapse, and leaves those only the detail that matters.
void sweep_fine_detail(Welded& welded, const Reference& reference, float negligible);

}  // namespace meshsmith::lod
