#pragma once

#include "mesh/collision/decompose.hpp"
#include "mesh/collision/piece.hpp"

/// The stages of a decomposition, in order. Past the deadline each returns at once with what it has.
namespace meshsmith::collision {

/// The mesh's larger convex components, each whole, and all the rest as one piece.
[[nodiscard]] std::vector<Piece> first_pieces(TriangleMesh mesh, const Clearance& clearance, const Budget& budget);

/// Cuts the most harmful pieces until the fit is good, or there are a few times as many as the budget.
void cut_pieces(std::vector<Piece>& pieces, const Clearance& clearance, const Budget& budget, const Deadline& deadline);

/// Joins the pairs that do least harm together, while that is worth a hull or the budget demands it.
[[nodiscard]] std::vector<Polytope> merged_hulls(const std::vector<Piece>& pieces, const Clearance& clearance,
                                                 const Budget& budget, const Deadline& deadline);

/// Each hull made thick enough, with only the vertices that earn their weight.
[[nodiscard]] std::vector<Polytope> trimmed_hulls(const std::vector<Polytope>& close_hulls, const Clearance& clearance,
                                                  const Frame& frame, const Budget& budget);

}  // namespace meshsmith::collision
