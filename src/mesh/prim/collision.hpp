#pragma once

#include "mesh/prim/parameters.hpp"

namespace meshsmith::prim {

/// `prim_collision` for a shape that is already unpacked. Its warnings do not depend on how that was packed.
[[nodiscard]] Result<PrimCollision> collision_of(const Parameters& parameters, ByteView sculpt_map,
                                                 const Policy& policy);

}  // namespace meshsmith::prim
