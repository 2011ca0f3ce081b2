#pragma once

#include "meshsmith/prim.hpp"

namespace meshsmith::slprim {

/// The shape fields of a prim that wraps a mesh of 1 to 8 faces. Simulators count its faces from them, and so do
/// viewers until the mesh arrives.
[[nodiscard]] PrimShape mesh_shape(std::size_t faces);

}  // namespace meshsmith::slprim
