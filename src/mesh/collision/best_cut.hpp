#pragma once

#include "mesh/collision/piece.hpp"

namespace meshsmith::collision {

/// The plane that does most to free what a piece's hull takes. Nothing if none divides the piece.
[[nodiscard]] std::optional<Cut> best_cut(const Piece& piece, const Clearance& clearance);

}  // namespace meshsmith::collision
