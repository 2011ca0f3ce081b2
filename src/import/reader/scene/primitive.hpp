#pragma once

#include "import/reader/materials/materials.hpp"
#include "import/reader/scene/scene.hpp"

namespace meshsmith::import {

/// What had to be made up or left out, over a whole file.
struct VertexFaults {
    std::size_t unplaced_triangles = 0;  ///< They have a corner that is not a number, and are left out.
    std::size_t unweighted_corners = 0;  ///< They are bound to the first joint.
    std::size_t invalid_uvs = 0;         ///< They are made zero.
    std::size_t unused_colour_sets = 0;
};

/// Whether the triangles have vertex colours that say something. Exporters often write a set that is all white or
/// black.
[[nodiscard]] bool is_painted(const Mesh& mesh, std::span<const Triangle> triangles);

/// Writes a primitive for each slot of the instance that has triangles, under `transform`, welding the vertices that
/// are the same in every way. `materials` are the scene's. `joint_numbers` gives each of its joints' place in the skin.
[[nodiscard]] Json::array_t add_primitives(gltf::Draft& draft, const MeshInstance& instance,
                                           const glm::dmat4& transform, std::span<const AddedMaterial> materials,
                                           std::span<const std::uint16_t> joint_numbers, VertexFaults& faults);

void report_faults(const VertexFaults& faults, Findings& warnings);

}  // namespace meshsmith::import
