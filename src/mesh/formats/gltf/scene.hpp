#pragma once

#include "mesh/formats/gltf/document.hpp"
#include "mesh/model/model.hpp"
#include "meshsmith/naming.hpp"

namespace meshsmith::gltf {

enum class Role { drawn, proxy, spare_level, hidden };

/// One use of a mesh by the scene.
struct Placement {
    Index node = no_index;
    Index mesh = no_index;
    /// Placements of one shape have the same vertices. It is the mesh's index, unless the node has morph weights of its
    /// own, when it is the number of meshes plus the node's index.
    Index shape = no_index;
    glm::dmat4 to_region{1};  ///< The node's world transform, followed by the change to region axes.
    Role role = Role::drawn;
    std::size_t level = 0;
    LevelSet authored{1};  ///< The levels of detail that the creator supplied for this object.
    std::optional<ProxyKind> collides;
    Index object = no_index;  ///< The node that stands for all the levels of detail of what it places.
};

struct SceneLimits {
    std::uint64_t nodes = 0;
    std::uint64_t depth = 0;
};

/// The transform from glTF's axes to the region's.
[[nodiscard]] glm::dmat4 axis_map();

/// The node's name, or its mesh's where it has none.
[[nodiscard]] const std::string& name_of(const Document& document, const Placement& placement);

/// The node's morph weights, or its mesh's where it has none.
[[nodiscard]] const MorphWeights& morph_weights_of(const Document& document, const Placement& placement);

/// Walks the default scene and sorts its meshes into levels of detail, proxies and what is hidden.
/// Gives nothing, and a refusal, if the nodes do not form trees within the limits.
[[nodiscard]] std::optional<std::vector<Placement>> place_meshes(const Document& document, const NamingRules& naming,
                                                                 const SceneLimits& limits, Verdict& verdict);

}  // namespace meshsmith::gltf
