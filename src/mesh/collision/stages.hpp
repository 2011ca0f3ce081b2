#pragma once

#include "mesh/collision/decompose.hpp"
#include "mesh/collision/fragment.hpp"

/// The stages of a decomposition, in order. Past the limit on work each returns at once with what it has.
namespace meshsmith::collision {

/// Splits a mesh into its larger convex components, each whole, and one more fragment for all the rest.
[[nodiscard]] std::vector<Fragment> first_fragments(TriangleMesh mesh, const Clearance& clearance,
                                                    const Budget& budget);

/// The cut that most reduces the penalty of a fragment's hull, or nothing if no plane divides the fragment.
[[nodiscard]] std::optional<Cut> best_cut(const Fragment& fragment, const Clearance& clearance);

/// Cuts the fragments with the worst penalties until the fit is good, or there are a few times as many as the budget.
void cut_fragments(std::vector<Fragment>& fragments, const Clearance& clearance, const Budget& budget, WorkLimit& work);

struct MergedHull {
    Polytope hull;
    std::vector<Index> members;  ///< The fragments that it encloses.
};

/// Merges the pairs of hulls that add least penalty, while saving a hull is worth it or the budget demands it.
[[nodiscard]] std::vector<MergedHull> merged_hulls(const std::vector<Fragment>& fragments, const Clearance& clearance,
                                                   const Budget& budget, WorkLimit& work);

/// Leaves out the hulls of what barely stands out from the others, such as sills and skirting boards.
[[nodiscard]] std::vector<MergedHull> without_trim(const std::vector<MergedHull>& merged,
                                                   const std::vector<Fragment>& fragments, float metre);

/// Thickens flat hulls, and drops the vertices that do not earn their physics weight.
[[nodiscard]] std::vector<Polytope> trimmed_hulls(const std::vector<MergedHull>& close_hulls,
                                                  const Clearance& clearance, const Frame& frame, const Budget& budget);

}  // namespace meshsmith::collision
