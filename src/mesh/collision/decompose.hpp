#pragma once

#include <optional>

#include "base/deadline.hpp"
#include "mesh/collision/frame.hpp"

namespace meshsmith::collision {

inline constexpr std::size_t default_hull_budget = 32;

/// The limits on a decomposition. They are upper bounds, not targets: a model that fits well with less is given less.
struct Budget {
    std::size_t hulls = default_hull_budget;
    std::size_t hulls_for_openings = 0;  ///< If larger than `hulls`, the limit where an opening would close.
    std::size_t hull_vertices = 256;     ///< The most vertices in one hull. It must be at least 8.
    /// The limit on the sum of hulls and vertices, which is what physics weight counts. It must be at least 9.
    std::size_t hulls_and_vertices = std::numeric_limits<std::size_t>::max();
    float price_factor = 1;  ///< Under 1, hulls and vertices cost less, so detail is kept.
};

struct Decomposition {
    std::vector<Hull> hulls;
    std::vector<Vec3> closed_openings;  ///< Where an avatar could pass the mesh but not the hulls, in the unit box.
};

/// Approximate convex decomposition of a non-empty triangle soup in the unit box, which keeps air and doorways clear.
/// The result is the same on every run and thread count. There is none if the deadline passes.
/// docs/creators/collision.md describes the method.
[[nodiscard]] std::optional<Decomposition> decompose(TriangleMesh mesh, const Frame& frame, Budget budget,
                                                     const Deadline& deadline = {});

/// An upper bound on the memory that decomposing this many triangles needs.
[[nodiscard]] std::uint64_t bytes_to_decompose(std::uint64_t triangles);

}  // namespace meshsmith::collision
