#pragma once

#include <optional>

#include "base/deadline.hpp"
#include "mesh/collision/frame.hpp"

namespace meshsmith::collision {

inline constexpr std::size_t default_hull_budget = 32;

/// Upper bounds, not targets: a model that fits well with less is given less.
struct Budget {
    std::size_t hulls = default_hull_budget;
    std::size_t hulls_for_openings = 0;  ///< If it is more, what `hulls` may rise to where an opening would close.
    std::size_t hull_vertices = 256;     ///< At least 8.
    std::size_t hulls_and_vertices =
        std::numeric_limits<std::size_t>::max();  ///< What physics weight counts; at least 9.
    float thrift = 1;                             ///< Under 1, hulls and vertices are spent on finer detail.
};

struct Decomposition {
    std::vector<Hull> hulls;
    std::vector<Vec3> closed_openings;  ///< Where an avatar could pass the mesh but not the hulls, in the unit box.
};

/// Hulls that cover any soup of triangles in the unit box, of which there must be one, and leave its
/// air and its doorways clear. The same on every run and thread count. Nothing if the deadline passes.
/// docs/creators/collision.md describes the method.
[[nodiscard]] std::optional<Decomposition> decompose(TriangleMesh mesh, const Frame& frame, Budget budget,
                                                     const Deadline& deadline = {});

/// The memory that decomposing this many triangles can need, from above.
[[nodiscard]] std::uint64_t bytes_to_decompose(std::uint64_t triangles);

}  // namespace meshsmith::collision
