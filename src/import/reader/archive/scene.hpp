#pragma once

#include <span>

#include "mesh/formats/opensim/provenance.hpp"
#include "mesh/model/model.hpp"
#include "meshsmith/naming.hpp"

namespace meshsmith::archive {

/// One prim. Its geometry is in region axes, in the space that its pose scales, turns and moves.
struct ScenePrim {
    std::string name;
    std::size_t object = 0;  ///< The number of its object.
    Pose pose;
    Surfaces faces;  ///< By their numbers. A face that draws nothing has no triangles.
    std::vector<Proxy> proxies;
    bool collides = true;  ///< If it does and has no proxies, its collision is left to be derived.
};

using SceneLinkset = std::vector<ScenePrim>;  ///< The root is first.

/// What the GLB of an archive's objects holds.
struct Scene {
    std::vector<SceneLinkset> linksets;
    std::vector<Material> materials;
    std::vector<Image> images;       ///< They must be PNG.
    std::optional<Skin> skin;        ///< It moves the faces that have influences, whatever their prims' poses.
    opensim::Provenance provenance;  ///< Its prims are added when their nodes are named.
};

/// The prims as one, which has the name of the first, a face for each material, and no pose or proxies.
[[nodiscard]] ScenePrim joined_prims(std::span<const ScenePrim> prims);

/// Conversion makes a face of each material, in the file's order. So this gives each face number materials of its own,
/// in that order, unless that takes more than `most_materials`.
[[nodiscard]] Scene with_face_numbers(Scene scene, std::size_t most_materials);

/// An empty node for each linkset, with a node under it for each prim, and the prim's collision proxies under that.
[[nodiscard]] Bytes scene_glb(const Scene& scene, const NamingRules& naming);

}  // namespace meshsmith::archive
