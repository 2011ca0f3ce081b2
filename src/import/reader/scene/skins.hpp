#pragma once

#include "import/reader/scene/scene.hpp"

namespace meshsmith::import {

/// Makes skins what glTF requires. Afterwards a node with skinned instances has no others, no parent and no transform,
/// its instances agree on how each joint was bound, and its joints are nodes with a common root.
void settle_skins(Tree& tree, Findings& warnings);

/// From the instance's coordinates in the GLB.
[[nodiscard]] glm::dmat4 inverse_bind(const MeshInstance& instance, const Joint& joint);

}  // namespace meshsmith::import
