#pragma once

#include "server/region/scene/scene.hpp"

namespace meshsmith::scene {

/// What a viewer asks of a prim in the scene.
struct PrimFacts {
    std::string shape_type;
    physics::BodyOptions material;
    double resource_cost = 0;  ///< Its share of the linkset's land impact, which is not rounded.
    double physics_cost = 0;
    double linkset_resource_cost = 0;
    double linkset_physics_cost = 0;
};

/// By viewers' ids. An object is left out until a viewer could have been told of all its prims.
[[nodiscard]] std::map<std::string, PrimFacts> facts_of_prims(Scene& scene, const std::set<std::string>& ids);

}  // namespace meshsmith::scene
