#pragma once

#include "import/reader/sources/side_files.hpp"
#include "import/request.hpp"

namespace meshsmith::import {

/// A `.gltf`, a VRM or a GLB as one GLB, with what the policy would refuse mended where it can be, and nothing else
/// changed. Each change is a warning. A GLB that needs none comes back byte for byte; any other's generator starts
/// with meshsmith's. The unit and the axis are those of the file's coordinates.
[[nodiscard]] Result<Bytes> repair(ByteView file, double unit, Up up, SideFiles& side_files, const Policy& policy,
                                   Findings& warnings);

}  // namespace meshsmith::import
