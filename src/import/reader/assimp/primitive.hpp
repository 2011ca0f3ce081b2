#pragma once

#include "import/reader/assimp/tree.hpp"

namespace meshsmith::import {

/// What had to be made up, over a whole file.
struct VertexFaults {
    std::size_t unplaced_triangles = 0;  ///< Left out, for a corner that is not a number.
    std::size_t unweighted_corners = 0;  ///< Bound to the first joint.
    std::size_t invalid_uvs = 0;         ///< Made zero.
};

/// Writes the instance's vertices under `transform`, welding those that are the same in every way. `slots` has the
/// place in the skin of each of its joints. Nothing if no triangle is left.
[[nodiscard]] std::optional<Json> add_primitive(gltf::Draft& draft, const MeshInstance& instance,
                                                const glm::dmat4& transform, std::span<const std::uint16_t> slots,
                                                VertexFaults& faults);

void report_faults(const VertexFaults& faults, Findings& warnings);

}  // namespace meshsmith::import
