#pragma once

#include <optional>

#include "mesh/collision/clearance.hpp"
#include "mesh/collision/work_limit.hpp"

namespace meshsmith::collision {

inline constexpr std::size_t default_hull_budget = 32;

/// The limits on a decomposition. They are upper bounds, not targets: a model that fits well with less is given less.
struct Budget {
    std::size_t hulls = default_hull_budget;
    std::size_t hulls_for_openings = 0;  ///< If larger than `hulls`, the limit where an opening would close.
    std::size_t hull_vertices = 256;     ///< The most vertices in one hull. It must be at least 8.
    /// The limit on the sum of hulls and vertices, which is what physics weight counts. It must be at least 9.
    /// It gives way to `hulls_for_openings`.
    std::optional<std::size_t> hulls_and_vertices;
    float price_factor = 1;  ///< Under 1, hulls and vertices cost less, so detail is kept.
    bool is_rough = false;   ///< Hulls become boxes where they can, and need not hold what barely stands out.
};

/// Approximate convex decomposition of a non-empty triangle soup in the frame's space, which keeps air and doorways
/// clear. The result is the same on every run and thread count. It is empty if the limit on work is passed.
/// docs/creators/collision.md describes the method.
[[nodiscard]] std::vector<Polytope> decompose(TriangleMesh mesh, const Frame& frame, const Access& access,
                                              Budget budget, WorkLimit& work);

/// An upper bound on the memory that decomposing this many triangles needs.
[[nodiscard]] std::uint64_t bytes_to_decompose(std::uint64_t triangles);

}  // namespace meshsmith::collision
