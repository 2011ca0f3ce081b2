#pragma once

#include <bitset>

#include "mesh/model/model.hpp"

namespace meshsmith::parts {

/// What some triangles would cost in a prim of any size, as far as that can be told without making its levels.
struct Detail {
    static constexpr std::size_t rungs = 9;
    static constexpr double finest_error = 1.0 / 512;  ///< In radii of the whole mesh. Each further rung doubles it.

    Box bounds;
    float triangles = 0;
    float area = 0;
    std::array<float, rungs> simplified{};  ///< How many triangles are left at each rung's error.
    std::bitset<256> materials;

    void add(const Detail& other);
};

/// A mesh's high level in pieces that stay whole: its loose pieces, and patches of those that are large and dense.
struct Patches {
    std::vector<Detail> details;
    std::vector<Index> of_triangle;  ///< The patch of each triangle, in the order of `authored_surfaces`.
};

/// A loose piece is divided only if it has more than `most_triangles`.
[[nodiscard]] Patches patches_of(const Model& model, std::size_t most_triangles);

}  // namespace meshsmith::parts
