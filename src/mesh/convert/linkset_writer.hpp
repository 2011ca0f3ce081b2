#pragma once

#include "mesh/convert/choose_levels.hpp"
#include "mesh/convert/converted.hpp"

namespace meshsmith {

/// What the stages of a conversion have made of a model.
struct LinksetSources {
    const Model& model;
    const parts::Division& division;
    std::span<const MeshLevels> levels;  ///< One for each of the division's meshes.
    const PartsCollision& collision;
    std::span<const FaceLook> looks;        ///< One for each material of the meshes' models.
    std::span<const FaceLook> baked_looks;  ///< For each mesh, the look of its baked face, if it has one.
    std::span<Rendition> materials;         ///< The materials and textures, which are moved into the result.
};

/// Adds the meshes, the materials and the collision as renditions, and lists every prim in the manifest, with its
/// linkset's root first.
void add_linkset(const LinksetSources& sources, const Options& options, const Policy& policy, Converted& converted);

}  // namespace meshsmith
