#pragma once

#include "mesh/collision/piece.hpp"

namespace meshsmith::collision {

/// The cut that most reduces the penalty of a piece's hull, or nothing if no plane divides the piece.
[[nodiscard]] std::optional<Cut> best_cut(const Piece& piece, const Clearance& clearance);

}  // namespace meshsmith::collision
