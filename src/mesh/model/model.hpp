#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "mesh/model/material.hpp"
#include "mesh/model/picture.hpp"
#include "mesh/model/surface.hpp"
#include "meshsmith/collision.hpp"
#include "meshsmith/levels.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith {

using LevelSet = std::bitset<level_count>;

/// A node of the creator's scene. It need not have any surfaces.
struct SceneObject {
    std::string name;  ///< The name without any suffix that marks a level of detail.
    Index parent = no_index;
    DMat4 frame{1};       ///< From its own space, in region axes, to the model's. Its origin is its pivot.
    bool turns = false;   ///< An animation turns it.
    bool slides = false;  ///< An animation moves or scales it.
};

/// Surfaces for which the creator supplied the same levels of detail.
struct LodGroup {
    LevelSet authored{1};       ///< The high level is always authored.
    PerLevel<Surfaces> levels;  ///< Each level has at most one surface for each material.
    Index object = no_index;    ///< The object that they belong to, if the model has objects.
    bool has_proxy = false;     ///< The model's proxies collide in their place.
};

enum class ProxyKind {
    triangles,     ///< The triangles themselves for a static body, and hulls made from them for a dynamic one.
    hull,          ///< One hull round all its points.
    hulls,         ///< A hull round each connected piece.
    dynamic_hull,  ///< A hull that a dynamic body has in place of the model's triangle proxies.
};

/// A shape that the creator supplied for collision. It has at least one point.
struct Proxy {
    std::string where;
    ProxyKind kind{};
    TriangleMesh mesh;
    Index object = no_index;  ///< The object that it moves with. Without one, it stays with the fixed part.
};

/// What every reader produces and every writer consumes: metres, region axes, transforms applied.
/// Positions count from `box.center`, so a model far from its origin keeps its precision.
struct Model {
    ReferenceBox box;
    std::vector<Material> materials;
    std::vector<Image> images;
    std::vector<LodGroup> groups;
    std::vector<Proxy> proxies;  ///< If there is a skin, the proxies are in its rest pose.
    std::optional<Skin> skin;    ///< If there is one, the surfaces are in the pose that it was bound in.
    /// If one mesh cannot list every joint, this gives for each material the set of parts that it is in.
    std::vector<Index> joint_sets;
    std::vector<SceneObject> objects;  ///< One for each node of a GLB. Other models have none.
};

/// The objects' indices, with each parent before its children.
[[nodiscard]] std::vector<Index> parents_first(std::span<const SceneObject> objects);

/// All that the creator supplied for one level.
[[nodiscard]] inline SurfaceRefs authored_surfaces(const Model& model, std::size_t level) {
    SurfaceRefs refs;
    for (const LodGroup& group : model.groups)
        for (const Surface& surface : group.levels[level]) refs.push_back(&surface);
    return refs;
}

/// Half the box's diagonal, which is what the viewer switches levels by.
[[nodiscard]] inline double radius_of(const ReferenceBox& box) {
    return glm::length(box.extent) / 2;
}

}  // namespace meshsmith
