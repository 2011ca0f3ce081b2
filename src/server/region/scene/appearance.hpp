#pragma once

#include "server/region/scene/entry.hpp"

/// What each kind of client needs in order to draw an object, and what the object costs.
namespace meshsmith::scene {

/// One prim as a viewer has it. A GLB with many faces becomes several of these, which share one pose.
struct ViewerPrim {
    std::string id;
    std::size_t prim = 0;  ///< The index of the object's prim that it is part of.
    bool collides = true;  ///< Only the first part of a prim does.
    std::string mesh;      ///< Empty for a parametric prim.
    PerLevel<std::size_t> level_bytes{};
    std::vector<FaceLook> faces;
    std::vector<std::string> textures;
};

/// The viewer's prims for one of the object's. There are none until the renditions that they name exist.
[[nodiscard]] std::vector<ViewerPrim> viewer_prims_of(const Entry& entry, std::size_t prim);

/// The viewer's physics shape type: "prim", "convex" or "none".
[[nodiscard]] std::string_view shape_type_of(const Entry& entry, const ViewerPrim& viewed);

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
