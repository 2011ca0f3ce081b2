#pragma once

#include "server/region/scene/scene.hpp"

/// What each kind of client needs in order to draw an object. The caller holds the scene's mutex.
namespace meshsmith::scene {

/// One prim as a viewer has it. A GLB of many faces is several, which share one pose.
struct ViewerPrim {
    std::string id;
    std::size_t prim = 0;  ///< Its index in the object.
    bool collides = true;  ///< Only the first part of a prim does.
    ViewerPart part;       ///< A parametric prim's has no mesh.
    std::vector<std::string> textures;
};

/// Empty until the renditions that they name exist.
[[nodiscard]] std::vector<ViewerPrim> viewer_prims_of(Scene& scene, const Entry& entry, std::size_t prim);

/// "prim", "convex" or "none".
[[nodiscard]] std::string_view shape_type_of(Scene& scene, const Entry& entry, const ViewerPrim& viewed);

[[nodiscard]] Json describe(Scene& scene, const Entry& entry);
[[nodiscard]] Json describe(Scene& scene, const Entry& entry, const physics::BodyState& state);

}  // namespace meshsmith::scene
