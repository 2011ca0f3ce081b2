#pragma once

#include <map>
#include <set>

#include "mesh/formats/gltf/scene.hpp"

namespace meshsmith::gltf {

/// How the scene uses one skin.
struct SkinUse {
    DMat4 mesh_to_region{1};   ///< Of its first mesh's node. glTF ignores it, but it hints at the bind pose's place.
    std::set<Index> weighted;  ///< Places in its list of joints.
};

/// For each place in a skin's list, from its meshes' space to the region's. One more, at the
/// end, is for vertices without a weight.
struct SkinMoves {
    std::vector<Index> joints;  ///< Of the armature. That last place has none.
    std::vector<DMat4> to_bind;
    std::vector<DMat4> to_rest;
};

/// All of a file's skins as one skeleton with one bind pose, although each may have a space of its own.
struct Armature {
    Skin skin;
    std::vector<Index> joint_of_node;  ///< For a skin's joints and their ancestors.
    std::vector<Index> bone_of_node;   ///< The nearest of a skin's joints at or above each node.
    std::map<Index, SkinMoves> moves;  ///< By skin.
};

/// The nodes form trees, and every weighted place is in its skin's list. Nothing after a refusal.
[[nodiscard]] std::optional<Armature> read_armature(const Document& document, const std::map<Index, SkinUse>& uses,
                                                    Findings& refusals);

[[nodiscard]] std::string place_of_skin(const Document& document, Index skin);

}  // namespace meshsmith::gltf
