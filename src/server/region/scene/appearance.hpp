#pragma once

#include "server/region/scene/entry.hpp"

/// What each kind of client needs in order to draw an object, and what the object costs.
namespace meshsmith::scene {

/// One prim as a viewer has it. A GLB becomes one of these for each of its parts.
struct ViewerPrim {
    std::string id;
    std::string root_id;  ///< The root of its linkset. That is the object's id, unless a model needs several linksets.
    PartIndex index;
    std::string name;
    Pose pose;               ///< In the object's frame.
    std::string shape_type;  ///< Its physics shape type, in the object's present collision mode.
    std::string mesh;        ///< Empty for a parametric prim.
    PerLevel<std::size_t> level_bytes{};
    std::vector<FaceLook> faces;
    std::vector<std::string> textures;
};

/// The viewer's prims for one of the object's. There are none until the renditions that they name exist.
[[nodiscard]] std::vector<ViewerPrim> viewer_prims_of(const Entry& entry, std::size_t prim);

/// What the viewer's prim collides as in the shape that the object has. It is empty if it does not collide.
[[nodiscard]] PartCollision collision_of(const Entry& entry, const ViewerPrim& viewed);

/// The object as clients get it.
[[nodiscard]] Json describe(const Entry& entry, const physics::BodyState& state);

/// What a viewer asks about a prim, with GetObjectCost and GetObjectPhysicsData.
struct PrimCosts {
    std::string shape_type;
    physics::BodyOptions material;
    double resource_cost = 0;  ///< The prim's share of the linkset's land impact, which is not rounded.
    double physics_cost = 0;
    double linkset_resource_cost = 0;
    double linkset_physics_cost = 0;
};

/// By the ids of the viewer's prims. It is empty until all of them exist.
[[nodiscard]] std::map<std::string, PrimCosts> costs_of(const Entry& entry);

}  // namespace meshsmith::scene
