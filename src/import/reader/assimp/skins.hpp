#pragma once

#include "import/reader/assimp/tree.hpp"

namespace meshsmith::import {

/// Makes skins what glTF requires. Afterwards a node with skinned pieces has no others, no parent and no transform,
/// its pieces agree on how each joint was bound, and its joints are nodes with a common root.
void settle_skins(Tree& tree, Findings& warnings);

/// From the piece's coordinates in the GLB.
[[nodiscard]] glm::dmat4 inverse_bind(const Piece& piece, const Joint& joint);

}  // namespace meshsmith::import
