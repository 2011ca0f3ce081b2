#pragma once

#include "mesh/model/picture.hpp"
#include "mesh/model/surface.hpp"
#include "mesh/prim/parameters.hpp"

namespace meshsmith::prim {

/// Checks a sculpt map as the gate checks an image, and then decodes it.
[[nodiscard]] Result<Picture> read_sculpt_map(ByteView file, const Policy& policy);

/// The one face of a sculpt, from a map that `read_sculpt_map` gave. It warns only at the high level.
[[nodiscard]] Surface sculpt(const Parameters& parameters, const Picture& map, std::size_t level, Findings& warnings);

}  // namespace meshsmith::prim
