#pragma once

#include <map>
#include <set>

#include "mesh/formats/gltf/primitive.hpp"
#include "mesh/formats/gltf/read_model.hpp"

namespace meshsmith::gltf {

/// How the scene uses one skin.
struct SkinUse {
    DMat4 mesh_to_region{1};   ///< The first mesh's node transform. glTF ignores it, but it hints at the bind pose.
    std::set<Index> weighted;  ///< The indices, in the skin's list, of the joints that have weights.
};

/// For each joint in a skin's list, the transforms from its meshes' space to the region's. One more transform, at the
/// end, is for vertices without a weight.
struct SkinMoves {
    std::vector<Index> joints;  ///< The armature's index for each joint. The extra transform has none.
    std::vector<DMat4> to_bind;
    std::vector<DMat4> to_rest;
};

/// All of a file's skins as one skeleton with one bind pose, although each may have a space of its own.
struct Armature {
    Skin skin;
    std::vector<Index> joint_of_node;  ///< Set for the nodes that are a skin's joints or their ancestors.
    std::vector<Index> bone_of_node;   ///< The nearest of a skin's joints at or above each node.
    std::map<Index, SkinMoves> moves;  ///< The key is the skin's index.
    DVec3 origin{0};  ///< The point of the region's space from which `moves` and the moved surfaces count.
};

/// Builds the armature, or refuses. The nodes must form trees, and every weighted joint must be in its skin's list.
[[nodiscard]] std::optional<Armature> read_armature(const Document& document, const std::map<Index, SkinUse>& uses,
                                                    Findings& refusals);

[[nodiscard]] std::string place_of_skin(const Document& document, Index skin);

/// Builds the scene's armature. There is none if the scene uses no skin, or after a refusal.
[[nodiscard]] std::optional<Armature> armature_of(const Document& document, std::span<const Placement> placements,
                                                  const DecodedMeshes& decoded, Skins skins, Findings& refusals);

/// What moves one placed primitive: its weights, or else the bone that its node hangs from, if any.
struct Rigging {
    const Armature& armature;
    const Placement& placement;
    Index skin;
    const Weights& weights;
};

// Both take a surface as decoded, and give it in the region's axes.
[[nodiscard]] Surface in_bind_pose(Surface surface, const Rigging& rigging);
[[nodiscard]] Surface in_rest_pose(Surface surface, const Rigging& rigging);

}  // namespace meshsmith::gltf
